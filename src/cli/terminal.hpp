#pragma once

#include <string>
#include <string_view>

#include "fieldmark/base/progress.hpp"

namespace fieldmark {

/// Notes and progress bars on standard error. Where that is not a terminal, a line every ten seconds.
Progress terminal_progress();

/// The same as text for `write`. Only an interactive screen can take a line back.
Progress text_progress(std::function<void(std::string_view)> write, bool interactive);

/// Users' text with its control characters replaced, so that a file name cannot steer the terminal.
std::string printable(std::string_view text);

}  // namespace fieldmark
