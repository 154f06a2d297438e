#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/study/export/relabelling.hpp"

namespace fieldmark {

/// For each item of the data as it is now, what the run found for the same content under the same label.
/// Items that the run skipped move to `skipped`, and those that cannot be opened lose their `file`.
std::vector<Labelling> rejoin_run(Dataset& dataset, const Path& run, const Json& result,
                                  const Progress& progress);

}  // namespace fieldmark
