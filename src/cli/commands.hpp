#pragma once

#include "cli/command.hpp"

namespace fieldmark {

inline constexpr const char* data_help =
    "A folder of class folders or of IDX files, or a CSV file with path and label columns";
inline constexpr const char* run_help = "The folder for the results";

/// The subcommands, in the order of the help.
std::vector<Command> commands();

// Each declares a subcommand's arguments, and gives its job.

Job train_command(Arguments& arguments);
Job explain_command(Arguments& arguments);
Job bridge_command(Arguments& arguments);
Job compare_command(Arguments& arguments);
Job serve_command(Arguments& arguments);

}  // namespace fieldmark
