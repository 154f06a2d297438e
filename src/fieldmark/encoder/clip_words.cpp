#include "fieldmark/encoder/clip_words.hpp"

#include <glib.h>

#include <array>
#include <charconv>
#include <functional>
#include <map>

namespace fieldmark {
namespace {

class Pattern {
 public:
  explicit Pattern(const char* pattern)
      : regex_(g_regex_new(pattern, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, nullptr), g_regex_unref) {}

  /// The matches, as views into `text`.
  [[nodiscard]] std::vector<std::string_view> find_all(const std::string& text) const {
    GMatchInfo* started = nullptr;
    g_regex_match_full(regex_.get(), text.data(), std::ssize(text), 0, G_REGEX_MATCH_DEFAULT, &started,
                       nullptr);
    const std::unique_ptr<GMatchInfo, decltype(&g_match_info_free)> match(started, g_match_info_free);
    std::vector<std::string_view> found;
    for (; g_match_info_matches(match.get()) != FALSE; g_match_info_next(match.get(), nullptr)) {
      int start = 0;
      int end = 0;
      g_match_info_fetch_pos(match.get(), 0, &start, &end);
      found.push_back(std::string_view(text).substr(start, end - start));
    }
    return found;
  }

  [[nodiscard]] std::string replace(const std::string& text,
                                    const std::function<std::string(std::string_view)>& change) const {
    std::string changed;
    const char* next = text.data();
    for (const std::string_view match : find_all(text)) {
      changed.append(next, match.data()).append(change(match));
      next = match.data() + match.size();
    }
    return changed.append(next, text.data() + text.size());
  }

 private:
  std::shared_ptr<GRegex> regex_;
};

std::string utf8(gunichar letter) {
  std::array<char, 6> bytes{};
  return {bytes.data(), static_cast<std::size_t>(g_unichar_to_utf8(letter, bytes.data()))};
}

std::string map_letters(const std::string& text, std::string (*change)(gunichar)) {
  std::string changed;
  for (const char* next = text.c_str(); *next != 0; next = g_utf8_find_next_char(next, nullptr))
    changed += change(g_utf8_get_char(next));
  return changed;
}

std::string normalised(const std::string& text, GNormalizeMode form) {
  const std::unique_ptr<char, decltype(&g_free)> normal(g_utf8_normalize(text.data(), std::ssize(text), form),
                                                        g_free);
  return normal.get();
}

bool within(gunichar letter, gunichar first, gunichar last) { return letter >= first && letter <= last; }

/// `g_utf8_strdown` would follow the locale, and neither it nor `g_unichar_tolower` knows these three cases.
std::string lower_letter(gunichar letter) {
  if (letter == U'İ') return "i\u0307";
  if (within(letter, U'Ⅰ', U'Ⅿ')) return utf8(letter - U'Ⅰ' + U'ⅰ');
  if (within(letter, U'Ⓐ', U'Ⓩ')) return utf8(letter - U'Ⓐ' + U'ⓐ');
  return utf8(g_unichar_tolower(letter));
}

/// The changes that the ftfy library makes to single characters.
std::string mended_letter(gunichar letter) {
  if (letter == U'ʼ' || within(letter, U'‘', U'‛')) return "'";
  if (within(letter, U'“', U'‟')) return "\"";
  if (letter == U'ﬅ') return "ſt";
  const bool is_ligature = within(letter, U'Ĳ', U'ĳ') || letter == U'ŉ' || within(letter, U'Ǆ', U'ǌ') ||
                           within(letter, U'Ǳ', U'ǳ') || within(letter, U'ﬀ', U'ﬆ');
  if (is_ligature || within(letter, 0xFF01, 0xFFEF)) return normalised(utf8(letter), G_NORMALIZE_NFKC);
  const bool is_control = letter < '\t' || letter == '\v' || within(letter, 0x0E, 0x1F) || letter == 0x7F ||
                          within(letter, 0x206A, 0x206F) || letter == 0xFEFF ||
                          within(letter, 0xFFF9, 0xFFFC);
  return is_control ? "" : utf8(letter);
}

std::string entity_text(std::string_view entity) {
  const std::map<std::string_view, const char*> named{{"&amp;", "&"},   {"&lt;", "<"},   {"&gt;", ">"},
                                                      {"&quot;", "\""}, {"&apos;", "'"}, {"&nbsp;", " "}};
  if (entity[1] != '#') return named.at(entity);
  const bool is_hexadecimal = g_ascii_isdigit(entity[2]) == FALSE;
  gunichar letter = 0;
  std::from_chars(&entity[is_hexadecimal ? 3 : 2], &entity.back(), letter, is_hexadecimal ? 16 : 10);
  return utf8(letter != 0 && g_unichar_validate(letter) != FALSE ? letter : 0xFFFD);
}

}  // namespace

struct ClipWords::Patterns {
  // White space is spelled out, since PCRE's \s is not quite Unicode's.
  Pattern word{R"('s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\t-\r\x{85}\p{Z}\p{L}\p{N}]+)"};
  Pattern entity{"&(?:amp|lt|gt|quot|apos|nbsp|#[0-9]+|#[xX][0-9a-fA-F]+);"};
  Pattern final_sigma{R"(\p{L&}[\p{Mn}'.:^`]*\KΣ(?![\p{Mn}'.:^`]*\p{L&}))"};
};

ClipWords::ClipWords(bool mends) : mends_(mends), patterns_(std::make_shared<const Patterns>()) {}

std::string ClipWords::mended(std::string text) const {
  constexpr int rounds = 3;  // One mend can expose another, as in "&amp;#8217;".
  for (int round = 0; round < rounds; ++round)
    text = map_letters(patterns_->entity.replace(text, entity_text), mended_letter);
  return patterns_->final_sigma.replace(text, [](std::string_view /*sigma*/) { return "ς"; });
}

std::vector<std::string> ClipWords::split(const std::string& text) const {
  const std::string clean =
      map_letters(normalised(mends_ ? mended(text) : text, G_NORMALIZE_NFC), lower_letter);
  const std::vector<std::string_view> words = patterns_->word.find_all(clean);
  return {words.begin(), words.end()};
}

}  // namespace fieldmark
