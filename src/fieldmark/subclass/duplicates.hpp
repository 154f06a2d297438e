#pragma once

#include <span>
#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// An individual's number for each row, counting from 0 in order of first appearance. Rows are joined when
/// they are near-duplicates, whatever their labels, or share a non-negative entry in `given`, which may be
/// empty. "Near" is judged against the distances among the other rows, so the vectors may have any scale.
std::vector<int> find_individuals(const MatrixView& vectors, std::span<const int> given = {});

}  // namespace fieldmark
