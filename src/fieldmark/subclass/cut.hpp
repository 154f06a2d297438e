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

/// A thread is a blob that is locally a line, however it curves. Its graph breaks here and there by chance.
struct Thread {
  bool is_plausible = false;  ///< Whether neighbourhoods overlap as they do along a line.
  double chance_of_neck = 0;  ///< That a thread has a place as thin as the cut; 0 if none is plausible.
};

/// Judges the rows as a thread, and the cut between `sides` as a chance break in it.
Thread judge_as_thread(const MatrixView& points, const Sides& sides);

}  // namespace fieldmark
