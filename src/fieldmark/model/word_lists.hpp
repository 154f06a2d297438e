#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fieldmark {

/// The pieces between the separators, empty ones too: always one or more.
std::vector<std::string> split_at(std::string_view text, char separator);

/// "a, b, c and 7 more", naming `limit` at most.
std::string first_few(std::span<const std::string> words, std::size_t limit);

/// The finite number that all of `text` spells.
std::optional<double> spelled_number(std::string_view text);

}  // namespace fieldmark
