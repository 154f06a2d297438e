#pragma once

#include <string>
#include <string_view>

#include "fieldmark/base/progress.hpp"

namespace fieldmark {

/// Notes and progress bars on standard error. Where that is not a terminal, a line every ten seconds.
Progress terminal_progress();

/// Users' text with its control characters replaced, so that a file name cannot steer the terminal.
std::string printable(std::string_view text);

}  // namespace fieldmark
