#pragma once

#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// 0 or 1 for each row.
using Sides = std::vector<int>;

/// A division of a neighbour graph into two sides.
struct Cut {
  Sides sides;
  double leak = 0;  ///< The normalised cut: the share of each side's edge weight that leaves it, summed.

  /// The weight that crosses the cut, and the median of that over all cuts parallel to it.
  double crossing = 0;
  double usual_crossing = 0;
};

/// Grows as the logarithm of the size, as it must to keep one blob connected.
int neighbour_count(Eigen::Index size);

/// The least that a side may hold: a row and its neighbours.
int smallest_side(Eigen::Index size);

/// The cut that leaks least, of those along the slow modes of the rows' neighbour graph.
Cut best_cut(const MatrixView& points);

}  // namespace fieldmark
