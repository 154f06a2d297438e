#pragma once

#include <string>
#include <string_view>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

struct Text {
  std::string utf8;              ///< With no byte order mark.
  std::string guessed_encoding;  ///< "" where the file was Unicode, which takes no guess.
};

/// A text file in any common encoding.
Text read_text(const Path& file);

/// Writes each byte that is not UTF-8 as "%E9", so that folder names in an old encoding stay distinct.
std::string valid_utf8(std::string_view bytes);

/// The reverse of `valid_utf8`.
std::string unescaped(std::string_view text);

/// No white space at either end, and one plain space for each run of it inside. Invisible spaces are dropped.
std::string tidy_spaces(std::string_view text);

/// The same for texts that differ only in letter case, white space or how their accents are composed.
std::string folded(std::string_view text);

/// The same for all ways to type a name: "File Name", "file_name" and "filename" give "filename".
std::string name_key(std::string_view name);

}  // namespace fieldmark
