#pragma once

#include <string>
#include <string_view>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// A text file in any common encoding, as UTF-8 with no byte order mark.
std::string read_text(const Path& file);

/// `bytes` with U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(std::string_view bytes);

/// No white space at either end, and one plain space for each run of it inside. Invisible spaces are dropped.
std::string tidy_spaces(std::string_view text);

/// The same for texts that differ only in letter case, white space or how their accents are composed.
std::string folded(std::string_view text);

/// The same for all ways to type a name: "File Name", "file_name" and "filename" give "filename".
std::string name_key(std::string_view name);

}  // namespace fieldmark
