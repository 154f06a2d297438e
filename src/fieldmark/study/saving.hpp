#pragma once

#include <vector>

#include "fieldmark/study/inputs.hpp"
#include "fieldmark/study/part.hpp"

namespace fieldmark {

/// Stops a job whose run would replace one of its own inputs, or other people's files.
void check_destination(const Path& folder, const Dataset& dataset, const std::vector<Path>& other_inputs);

/// Stops a job that would leave the part `name` of a run on other data beside its own. The kept part may be
/// of another sample or version of this data.
void check_kept_part(const Path& folder, const std::string& name, const Dataset& dataset);

/// Puts `parts` into the run, keeps its other part, and rebuilds the report. Gives the new result.json.
Json save_run(const Path& folder, const Inputs& inputs, const std::vector<Part>& parts,
              const Progress& progress);

}  // namespace fieldmark
