#pragma once

#include "fieldmark/base/json.hpp"

namespace fieldmark {

/// The number that each stored JSON file carries. Raise it, and add a migration, when old readers would go
/// wrong.
inline constexpr int format_version = 1;

/// Refuses a file that has no format number, or one from a later release.
void check_format(const Json& json, const Path& file);

/// A figure with four significant digits, which is all that is known of it; null for NaN.
Json figure(double value);

std::string to_base64(std::string_view bytes);
std::string from_base64(const std::string& text);

}  // namespace fieldmark
