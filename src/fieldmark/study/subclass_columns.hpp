#pragma once

#include "fieldmark/store/image_table.hpp"
#include "fieldmark/study/clustering.hpp"
#include "fieldmark/study/inputs.hpp"

namespace fieldmark {

/// The columns that `subclasses` gives images.csv. `offered` has unsure splits as if they were taken.
Columns subclass_columns(const Inputs& inputs, const Clustering& clustering, const Subclasses& offered);

}  // namespace fieldmark
