#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace fieldmark {

/// A failure that the user can act on. The message names the file or option, the cause and, if known, the
/// fix.
class Error : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// A request that no data could make right: a missing, impossible or contradictory option.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace fieldmark
