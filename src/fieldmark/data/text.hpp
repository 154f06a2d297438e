#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/data/shared_bytes.hpp"

namespace fieldmark {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct Text {
  SharedBytes content;
  std::string guessed_encoding;            ///< "" where the file was Unicode, which takes no guess.
  std::string_view utf8 = content.view();  ///< With no byte order mark. It lasts as long as `content`.
};

/// A text file in any common encoding.
Text read_text(const Path& file);

/// The lines of a short text file, as `tidy_spaces` leaves them, whatever ends them.
std::vector<std::string> read_lines(const Path& file);

bool is_ascii(std::string_view text);

/// Writes each byte that is not UTF-8 as "%E9", so that folder names in an old encoding stay distinct.
std::string valid_utf8(std::string_view bytes);

/// The reverse of `valid_utf8`.
std::string unescaped(std::string_view text);

/// No white space at either end, and one plain space for each run of it inside. Invisible spaces are dropped.
std::string tidy_spaces(std::string_view text);

/// `tidy_spaces`, with each letter and its accents as one character, as they are typed. macOS stores them
/// apart.
std::string composed(std::string_view text);

/// `composed`, with full-width and half-width characters in their usual forms.
std::string in_usual_width(std::string_view text);

/// The same for texts that differ only in letter case, width, white space or how their accents are composed.
std::string folded(std::string_view text);

/// The same for all ways to type a name: "File Name", "file_name" and "filename" give "filename".
std::string name_key(std::string_view name);

}  // namespace fieldmark
