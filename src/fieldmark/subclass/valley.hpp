#pragma once

#include <span>
#include <vector>

#include "fieldmark/subclass/cut.hpp"

namespace fieldmark {

/// A stretch of a line that holds fewer points than one blob would put there.
struct Valley {
  double surprise = 0;  ///< Minus the log of a bound on its chance, were the stretch fixed beforehand.
  double depth = 1;     ///< Its density, as a share of the least that one blob allows.
};

/// The most surprising valley around the place that has `below` of the positions before it. In one blob,
/// 1 / density is convex, as it is for uniform, Gaussian, exponential and Student's t densities. `allowance`,
/// up to 1, lets a blob's density sag to that share of the bound.
Valley find_valley(std::vector<float> positions, int below, double allowance = 1);

/// Each row's position on the discriminant from the mean of side 0 to that of side 1, both taken without it.
std::vector<float> positions_between(const MatrixView& scores, const Sides& sides);

/// The division of positions into low and high that leaves the least variance (Otsu's threshold).
Sides divide_line(std::span<const float> positions);

}  // namespace fieldmark
