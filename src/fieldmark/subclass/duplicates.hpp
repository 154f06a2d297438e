#pragma once

#include <span>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/progress.hpp"

namespace fieldmark {

/// An individual's number for each row, counting from 0 in order of first appearance. Rows are joined when
/// they are near-duplicates, whatever their labels, or share a non-negative entry in `given`, which may be
/// empty. "Near" is judged against the distances among the other rows, so the vectors may have any scale.
std::vector<int> find_individuals(const MatrixView& vectors, std::span<const int> given = {},
                                  const Progress& progress = {});

/// The same for rows with `labels`. Near-copies are judged against the distance to the fifth neighbour. Where
/// most classes are smaller than that, it is the distance between classes, and each would pass for one burst,
/// so there each class's mean is taken away first. `originals` gives the first row that has the same image,
/// since one image under two labels must not get two vectors by that.
std::vector<int> find_individuals(const MatrixView& vectors, std::span<const int> given,
                                  std::span<const int> labels, std::span<const int> originals,
                                  const Progress& progress);

}  // namespace fieldmark
