#pragma once

#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Each row's cluster, numbered from the largest, or -1 for noise. A core row has `least_points` rows within
/// `eps`, itself included. A border row joins its nearest core row, so the order of the rows is of no
/// account.
std::vector<int> dbscan(const MatrixView& points, double eps, int least_points);

}  // namespace fieldmark
