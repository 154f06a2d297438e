#include "fieldmark/data/number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

constexpr std::string_view digits = "0123456789";

double plain_number(std::string_view text) {
  double number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() && std::isfinite(number)
             ? number
             : WrittenNumber::none;
}

/// Removes `mark` from either end, with the space beside it.
bool strip(std::string& text, std::string_view mark) {
  const bool leads = text.starts_with(mark);
  if (!leads && !text.ends_with(mark)) return false;
  text = tidy_spaces(text.erase(leads ? 0 : text.size() - mark.size(), mark.size()));
  return true;
}

/// Whether the digits are in groups of three, or of two before the last as in India.
bool is_grouped(std::string_view whole, char mark) {
  const std::size_t first = whole.find(mark);
  if (first == 0 || first > 3 || whole.starts_with('0')) return false;
  for (std::size_t start = first + 1;;) {
    const std::size_t end = std::min(whole.find(mark, start), whole.size());
    if (end == whole.size()) return end - start == 3;
    if (end - start != 3 && (end - start != 2 || mark != ',')) return false;
    start = end + 1;
  }
}

/// For text with no sign.
double read_with(char decimal_mark, const std::string& text) {
  const std::size_t point = std::min(text.find(decimal_mark), text.size());
  std::string whole = text.substr(0, point);
  const std::size_t gap = whole.find_first_of(",. '");
  if (gap != std::string::npos) {
    const char mark = whole[gap];
    if (!is_grouped(whole, mark)) return WrittenNumber::none;
    std::erase(whole, mark);
    if (whole.find_first_not_of(digits) != std::string::npos) return WrittenNumber::none;
  }
  if (whole.starts_with('-')) return WrittenNumber::none;
  return plain_number(point < text.size() ? whole + '.' + text.substr(point + 1) : whole);
}

/// Takes off all but the digits and their marks, and gives the factor that this stood for.
double strip_signs(std::string& text) {
  double factor = 1;
  const auto strip_minus = [&] {
    if (text.starts_with('(') && text.ends_with(')')) text = "-" + text.substr(1, text.size() - 2);
    if (factor > 0 && (strip(text, "-") || strip(text, "−") || strip(text, "–"))) factor = -1;
  };
  // The minus may stand on either side of a currency sign.
  strip_minus();
  for (const auto* mark : {"$", "€", "£", "¥", "₹"}) strip(text, mark);
  strip_minus();
  if (text.starts_with('+')) text.erase(0, 1);
  return strip(text, "%") ? factor / 100 : factor;
}

/// Whether a number with a decimal point could also be thousands.
bool could_be_grouped(std::string_view plain) { return plain.size() > 4 && plain[plain.size() - 4] == '.'; }

}  // namespace

WrittenNumber read_number(std::string_view cell) {
  if (const double plain = plain_number(cell); !std::isnan(plain) && !could_be_grouped(cell))
    return {plain, cell.find('.') == std::string_view::npos ? plain : WrittenNumber::none};
  std::string text = in_usual_width(cell);
  if (text.find_first_of(digits) == std::string::npos) {
    const std::string word = folded(text);
    if (word == "true") return {1, 1};
    return word == "false" ? WrittenNumber{0, 0} : WrittenNumber{};
  }
  constexpr std::string_view curly_apostrophe = "’";
  for (auto place = text.find(curly_apostrophe); place != std::string::npos;
       place = text.find(curly_apostrophe))
    text.replace(place, curly_apostrophe.size(), "'");
  const double factor = strip_signs(text);
  return {factor * read_with('.', text), factor * read_with(',', text)};
}

bool is_missing_value(std::string_view cell) {
  constexpr auto words =
      std::to_array<std::string_view>({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"});
  return std::ranges::count(words, folded(cell)) > 0;
}

}  // namespace fieldmark
