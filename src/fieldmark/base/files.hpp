#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/error.hpp"

namespace fieldmark {

using Path = std::filesystem::path;

/// A file that cannot be read. The cause is also kept apart, for lists that name files in their own way.
class ReadError : public Error {
 public:
  ReadError(const Path& file, const std::string& cause)
      : Error("cannot read {}: {}", file.string(), cause), cause_(cause) {}

  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
};

/// The whole file.
std::string read_file(const Path& file);

/// Writes `pieces` end to end under a temporary name, then renames: readers see the old file or the new one.
/// Missing folders are made.
void write_file(const Path& file, const std::vector<std::string_view>& pieces);
void write_file(const Path& file, std::string_view bytes);

/// A read-only view of a file that is paged in as it is read. Copies share the mapping.
class MappedFile {
 public:
  explicit MappedFile(const Path& file);

  [[nodiscard]] std::string_view bytes() const { return {start_.get(), size_}; }

  /// Hands the pages of `part` back to the system. They stay readable.
  static void release(std::string_view part);

 private:
  std::size_t size_ = 0;
  std::shared_ptr<char> start_;
};

/// The variable's value, or "" where it is not set.
std::string environment(const char* name);

/// $XDG_CACHE_HOME, else ~/.cache.
Path user_cache_folder();

}  // namespace fieldmark
