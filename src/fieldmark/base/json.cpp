#include "fieldmark/base/json.hpp"

namespace fieldmark {
namespace {

/// The parser's own callback could tell, but takes quadratic time over a long list of objects.
bool is_deeper(std::string_view json, int deepest) {
  std::ptrdiff_t depth = 0;
  bool in_text = false;
  for (std::size_t place = 0; place < json.size() && depth <= deepest; ++place) {
    const char letter = json[place];
    if (letter == '"') in_text = !in_text;
    if (in_text && letter == '\\') ++place;
    if (in_text) continue;
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
  }
  return depth > deepest;
}

}  // namespace

Json parse_checked_json(std::string_view text, const std::string& source) {
  constexpr int deepest = 100;  // Copying and printing a value are recursive.
  if (is_deeper(text, deepest))
    throw Error("cannot read {}: it is nested more than {} deep", source, deepest);
  return Json::parse(text);
}

}  // namespace fieldmark
