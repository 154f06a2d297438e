#include "fieldmark/model/word_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace fieldmark {

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (letter == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return pieces;
}

std::string first_few(std::span<const std::string> words, std::size_t limit) {
  return fmt::format("{}{}", fmt::join(words.first(std::min(limit, words.size())), ", "),
                     words.size() > limit ? fmt::format(" and {} more", words.size() - limit) : "");
}

std::optional<double> spelled_number(std::string_view text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, number);
  if (failure != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace fieldmark
