#include "fieldmark/data/text.hpp"

#include <glib.h>
#include <uchardet.h>

#include <memory>
#include <utility>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

using GlibText = std::unique_ptr<gchar, decltype(&g_free)>;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

gssize length_of(std::string_view text) { return static_cast<gssize>(text.size()); }

/// Also false for text that holds a zero byte.
bool is_utf8(std::string_view bytes) { return g_utf8_validate_len(bytes.data(), bytes.size(), nullptr) != 0; }

std::string guess_encoding(std::string_view bytes) {
  const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(), uchardet_delete);
  uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  uchardet_data_end(detector.get());
  return uchardet_get_charset(detector.get());
}

Text convert_to_utf8(std::string_view bytes, const Path& file) {
  const std::string encoding = guess_encoding(bytes);
  gsize size = 0;
  const GlibText text(
      g_convert(bytes.data(), length_of(bytes), "UTF-8", encoding.c_str(), nullptr, &size, nullptr), g_free);
  if (!text || !is_utf8({text.get(), size}))
    throw Error("cannot read {}: it is not text in a known encoding; save it as CSV in UTF-8", file.string());
  return {{text.get(), size}, encoding.starts_with("UTF") ? "" : encoding};
}

bool is_invisible(gunichar character) { return character == U'\u200B' || character == U'\uFEFF'; }

}  // namespace

Text read_text(const Path& file) {
  Text text{read_file(file)};
  if (!is_utf8(text.utf8)) text = convert_to_utf8(text.utf8, file);
  if (text.utf8.starts_with(byte_order_mark)) text.utf8.erase(0, byte_order_mark.size());
  return text;
}

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  const char* stop = nullptr;
  while (g_utf8_validate_len(bytes.data(), bytes.size(), &stop) == 0) {
    text.append(bytes.data(), stop).append(fmt::format("%{:02X}", static_cast<unsigned char>(*stop)));
    bytes.remove_prefix(stop + 1 - bytes.data());
  }
  return text.append(bytes);
}

std::string unescaped(std::string_view text) {
  std::string bytes;
  for (std::size_t place = 0; place < text.size(); ++place) {
    const bool is_escape = text[place] == '%' && place + 2 < text.size() &&
                           g_ascii_xdigit_value(text[place + 1]) >= 8 && g_ascii_isxdigit(text[place + 2]);
    bytes += is_escape ? static_cast<char>(g_ascii_xdigit_value(text[place + 1]) * 16 +
                                           g_ascii_xdigit_value(text[place + 2]))
                       : text[place];
    if (is_escape) place += 2;
  }
  return bytes;
}

std::string tidy_spaces(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string tidy;
  for (const char* next = valid.c_str(); *next != '\0';) {
    const char* start = std::exchange(next, g_utf8_find_next_char(next, nullptr));
    const gunichar character = g_utf8_get_char(start);
    if (is_invisible(character)) continue;
    if (g_unichar_isspace(character) == 0) {
      tidy.append(start, next);
    } else if (!tidy.empty() && !tidy.ends_with(' ')) {
      tidy += ' ';
    }
  }
  if (tidy.ends_with(' ')) tidy.pop_back();
  return tidy;
}

std::string folded(std::string_view text) {
  const GlibText lower(g_utf8_casefold(tidy_spaces(text).c_str(), -1), g_free);
  return GlibText(g_utf8_normalize(lower.get(), -1, G_NORMALIZE_NFC), g_free).get();
}

std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(
      key, [](char letter) { return std::string_view(" _-.:*").find(letter) != std::string_view::npos; });
  return key;
}

}  // namespace fieldmark
