#pragma once

#include <cstdint>
#include <string_view>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// A file or folder held open, for the calls that streams lack. Failures are a `filesystem_error`. Its lock
/// keeps out other threads as well as other processes, and ends with it, however the process ends.
class Descriptor {
 public:
  enum class Use : std::uint8_t { read, write, rewrite };  ///< The last two make the file if need be.
  enum class Lock : std::uint8_t { shared, exclusive };

  Descriptor(Path file, Use use);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  void write(std::string_view bytes) const;

  /// Network disks may report a failed write only here.
  void close();

  /// Waits until the content, or a folder's list of names, is on the disk.
  void sync() const;

  /// The same for everything on this disk.
  void sync_disk() const;

  /// Waits for the lock. Some network disks have no locks, and are used without.
  void lock(Lock kind) const;

  /// Takes the exclusive lock, unless someone else has it.
  [[nodiscard]] bool try_lock() const;

  /// False once the file has been deleted or replaced.
  [[nodiscard]] bool is_in_place() const;

 private:
  void check(bool succeeded) const;

  Path file_;
  int number_;
};

}  // namespace fieldmark
