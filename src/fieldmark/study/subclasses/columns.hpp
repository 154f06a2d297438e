#pragma once

#include "fieldmark/store/image_table.hpp"
#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/subclasses/clustering.hpp"

namespace fieldmark {

/// The columns that `subclasses` gives images.csv. `offered` has unsure splits as if they were taken.
Columns subclass_columns(const Inputs& inputs, const Clustering& clustering, const Subclasses& offered);

}  // namespace fieldmark
