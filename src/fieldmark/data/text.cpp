#include "fieldmark/data/text.hpp"

#include <glib.h>
#include <uchardet.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <memory>
#include <utility>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

using GlibText = std::unique_ptr<gchar, decltype(&g_free)>;

constexpr std::uintmax_t most_text_megabytes = 4000;
constexpr std::uintmax_t most_list_megabytes = 4;

gssize length_of(std::string_view text) { return static_cast<gssize>(text.size()); }

/// Also false for text that holds a zero byte.
bool is_utf8(const SharedBytes& content) {
  constexpr std::size_t piece_size = std::size_t{8} << 20U;
  for (std::string_view rest = content.view(); !rest.empty();) {
    const std::string_view piece = rest.substr(0, piece_size);
    const char* stop = nullptr;
    g_utf8_validate_len(piece.data(), piece.size(), &stop);
    if (stop == piece.data()) return false;
    content.release(piece);
    rest.remove_prefix(stop - piece.data());
  }
  return true;
}

void check_size(const Path& file, std::uintmax_t most_megabytes) {
  std::error_code absent;
  if (const auto size = file_size(file, absent); !absent && size > most_megabytes * 1'000'000)
    throw ReadError(file, fmt::format("it has {} MB, and the limit is {} MB", (size + 999'999) / 1'000'000,
                                      most_megabytes));
}

ReadError no_text(const Path& file, std::string_view detail = "") {
  return {file, fmt::format("it is not text in a known encoding{}; save it as CSV in UTF-8", detail)};
}

/// Only UTF-16 and UTF-32 have these, while a video, a workbook or an archive has one in its first bytes.
void refuse_zero_bytes(std::string_view bytes, const Path& file) {
  constexpr std::string_view big_endian_utf32("\0\0\xFE\xFF", 4);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.starts_with(big_endian_utf32))
    return;
  if (const std::size_t zero = bytes.find('\0'); zero != std::string_view::npos)
    throw no_text(
        file, fmt::format(" (line {} has a zero byte)", 1 + std::ranges::count(bytes.substr(0, zero), '\n')));
}

/// Guessing is slow, so a long file stands for itself by its first lines that are not ASCII, and by each
/// later one that has a new byte.
std::string telling_lines(std::string_view bytes) {
  constexpr std::size_t enough = 200'000;
  if (bytes.size() <= enough) return std::string(bytes);
  std::string sample;
  std::bitset<256> seen;
  while (!bytes.empty()) {
    const std::string_view line = bytes.substr(0, std::min(bytes.substr(0, enough).find('\n'), enough) + 1);
    bool tells = false;
    for (const unsigned char byte : line) {
      if (byte < 0x80U) continue;
      tells = tells || sample.size() < enough || !seen[byte];
      seen[byte] = true;
    }
    if (tells) sample += line;
    bytes.remove_prefix(line.size());
  }
  return sample;
}

/// A few accents in a table fit many Latin encodings, and uchardet often picks the wrong one. Those that
/// spreadsheets seldom save in give way to the one that most do.
std::string guess_encoding(std::string_view bytes) {
  constexpr auto unlikely =
      std::to_array<std::string_view>({"", "IBM852", "ISO-8859-3", "ISO-8859-4", "ISO-8859-10", "ISO-8859-13",
                                       "ISO-8859-15", "ISO-8859-16", "MAC-CENTRALEUROPE", "VISCII"});
  const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(), uchardet_delete);
  uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  uchardet_data_end(detector.get());
  const char* guess = uchardet_get_charset(detector.get());
  return std::ranges::count(unlikely, guess) > 0 ? "WINDOWS-1252" : guess;
}

Text convert_to_utf8(std::string_view bytes, const Path& file) {
  refuse_zero_bytes(bytes, file);
  const std::string encoding = guess_encoding(telling_lines(bytes));
  gsize size = 0;
  const GlibText text(
      g_convert(bytes.data(), length_of(bytes), "UTF-8", encoding.c_str(), nullptr, &size, nullptr), g_free);
  if (!text) throw no_text(file);
  const SharedBytes content(std::string(text.get(), size));
  if (!is_utf8(content)) throw no_text(file);
  return {content, encoding.starts_with("UTF") ? "" : encoding};
}

bool is_invisible(gunichar character) { return character == U'\u200B' || character == U'\uFEFF'; }

/// Most names and cells are so, and then need none of Unicode's slow tables.
bool is_tidy_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte >= ' ' && byte <= '~'; }) &&
         !text.starts_with(' ') && !text.ends_with(' ') && text.find("  ") == std::string_view::npos;
}

std::string normalized(std::string_view text, GNormalizeMode mode) {
  if (is_ascii(text)) return std::string(text);
  return GlibText(g_utf8_normalize(text.data(), length_of(text), mode), g_free).get();
}

}  // namespace

Text read_text(const Path& file) {
  check_size(file, most_text_megabytes);
  const SharedBytes content = SharedBytes::of_file(file);
  Text text = is_utf8(content) ? Text{content} : convert_to_utf8(content.view(), file);
  if (text.utf8.starts_with(byte_order_mark)) text.utf8.remove_prefix(byte_order_mark.size());
  return text;
}

std::vector<std::string> read_lines(const Path& file) {
  check_size(file, most_list_megabytes);
  const Text text = read_text(file);
  std::vector<std::string> lines;
  for (std::string_view rest = text.utf8; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    lines.push_back(tidy_spaces(line));
    rest.remove_prefix(line.size());
    if (rest.starts_with('\r')) rest.remove_prefix(1);
    if (rest.starts_with('\n')) rest.remove_prefix(1);
  }
  return lines;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80U; });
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
  if (is_tidy_ascii(text)) return std::string(text);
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

std::string composed(std::string_view text) { return normalized(tidy_spaces(text), G_NORMALIZE_NFC); }

std::string in_usual_width(std::string_view text) {
  std::string tidy = tidy_spaces(text);
  if (is_ascii(tidy)) return tidy;
  // NFKC for all characters would also make "m²" and "m2" the same.
  std::string usual;
  for (const char* next = tidy.c_str(); *next != '\0';) {
    const char* start = std::exchange(next, g_utf8_find_next_char(next, nullptr));
    const gunichar character = g_utf8_get_char(start);
    const std::string_view bytes(start, next);
    usual +=
        character >= 0xFF01 && character <= 0xFFEE ? normalized(bytes, G_NORMALIZE_NFKC) : std::string(bytes);
  }
  return normalized(usual, G_NORMALIZE_NFC);
}

std::string folded(std::string_view text) {
  std::string usual = in_usual_width(text);
  if (!is_ascii(usual))
    return normalized(GlibText(g_utf8_casefold(usual.c_str(), -1), g_free).get(), G_NORMALIZE_NFC);
  std::ranges::transform(usual, usual.begin(), g_ascii_tolower);
  return usual;
}

std::string name_key(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(
      key, [](char letter) { return std::string_view(" _-.:*").find(letter) != std::string_view::npos; });
  return key;
}

}  // namespace fieldmark
