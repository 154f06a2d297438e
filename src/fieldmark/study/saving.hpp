#pragma once

#include <vector>

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/part.hpp"

namespace fieldmark {

/// Stops a job whose run would replace one of its own inputs, or other people's files.
void check_destination(const Path& folder, const Dataset& dataset, const std::vector<Path>& other_inputs);

/// Stops a job that writes the parts `fresh`, and would leave another part, on other data, beside them. A
/// kept part may be of another sample or version of this data.
void check_kept_parts(const Path& folder, const std::vector<std::string>& fresh, const Dataset& dataset);

/// How result.json names a file: relative to the run if inside it, as the demo's data is, so that the folder
/// may move.
std::string stored_path(const Path& path, const Path& folder);

/// Puts `parts` into the run, keeps its other parts, and rebuilds the report. Gives the new result.json.
Json save_run(const Path& folder, const Inputs& inputs, const std::vector<Part>& parts,
              const Progress& progress);

}  // namespace fieldmark
