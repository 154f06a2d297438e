#pragma once

#include <map>
#include <string_view>

namespace fieldmark {

/// Files that the build compiled in: their contents by name.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

}  // namespace fieldmark
