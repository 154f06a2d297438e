#pragma once

#include <string>
#include <string_view>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// SHA-256 in lower-case hexadecimal, as `sha256sum` prints it.
std::string sha256(std::string_view bytes);

/// The same for a file of any size, in constant memory.
std::string sha256_of_file(const Path& file);

}  // namespace fieldmark
