#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// For each item, a number for its cell in the `--individual` column, or -1 for an empty cell. Empty if
/// `column` is. A column that the data lacks is a UsageError.
std::vector<int> named_individuals(const Dataset& dataset, const std::string& column);

/// A number for each item, which is the same for near-copies among `vectors` and for equal entries of
/// `given`. The items must have their hashes.
std::vector<int> joined_individuals(const MatrixView& vectors, const std::vector<Item>& items,
                                    const std::vector<int>& given, const Progress& progress = {});

}  // namespace fieldmark
