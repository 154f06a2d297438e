#pragma once

#include "fieldmark/study/models/join.hpp"

namespace fieldmark {

/// The model's ready inputs that others are compared with: `--references`, or else a seeded sample of its own
/// items that are not held out.
Matrix choose_references(const JoinedModel& model, const ModelOptions& options, const DataOptions& data,
                         const Progress& progress);

/// Any DATA but ready inputs, where labels may be missing: also one image, or a folder of loose ones.
Dataset read_any_data(const DataSource& source, const DataOptions& options, const Progress& progress);

}  // namespace fieldmark
