#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>
#include <random>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// An empty folder that lasts as long as this object.
class ScratchFolder {
 public:
  ScratchFolder() { create_directories(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_ =
      std::filesystem::temp_directory_path() / fmt::format("fieldmark-{:08x}", std::random_device()());
};

/// Sets an environment variable for as long as this object lasts.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// Matches a callable that throws an Error whose message holds `text`.
inline auto fails_with(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

/// The public image sets, which lie beside the checkout. Tests that need them skip where they are absent.
inline Path shared_data() { return Path(FIELDMARK_SOURCE_DIR) / "../shared/data"; }

}  // namespace fieldmark
