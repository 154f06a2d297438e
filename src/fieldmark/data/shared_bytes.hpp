#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// Bytes that are only read, so that copies share them.
class SharedBytes {
 public:
  SharedBytes() = default;
  explicit SharedBytes(std::string bytes) {
    const auto owner = std::make_shared<const std::string>(std::move(bytes));
    bytes_ = *owner;
    owner_ = owner;
  }

  /// A large file is mapped, so that a video given by mistake costs only the pages that are looked at.
  static SharedBytes of_file(const Path& file) {
    return is_large(file) ? SharedBytes(std::make_shared<const MappedFile>(file))
                          : SharedBytes(read_file(file));
  }

  static bool is_large(const Path& file) {
    constexpr std::uintmax_t large = 32'000'000;
    std::error_code failure;
    return file_size(file, failure) > large && !failure;
  }

  [[nodiscard]] std::string_view view() const { return bytes_; }

  /// Says that `part` will not be needed soon. It stays readable.
  void release(std::string_view part) const {
    if (is_mapped_) MappedFile::release(part);
  }

 private:
  explicit SharedBytes(const std::shared_ptr<const MappedFile>& mapped)
      : owner_(mapped), bytes_(mapped->bytes()), is_mapped_(true) {}

  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
  bool is_mapped_ = false;
};

}  // namespace fieldmark
