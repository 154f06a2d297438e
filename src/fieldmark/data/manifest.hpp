#pragma once

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// An item for each row of a CSV file that has a label, spelt as the row spells it.
Dataset read_manifest(const DataSource& source, const DatasetOptions& options);

}  // namespace fieldmark
