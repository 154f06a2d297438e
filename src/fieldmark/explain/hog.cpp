#include "fieldmark/explain/hog.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace fieldmark {
namespace {

constexpr int cells = 4;  // Along each side.
constexpr int directions = 12;

struct Share {
  int bin;
  float weight;
};

/// Splits a vote between the two bins around `position`, so that a small shift makes a small change.
std::array<Share, 2> shares_at(float position) {
  const float below = std::floor(position);
  return {
      {{static_cast<int>(below), 1 - (position - below)}, {static_cast<int>(below) + 1, position - below}}};
}

std::array<Share, 2> cell_shares(Eigen::Index pixel, Eigen::Index length) {
  auto shares = shares_at((static_cast<float>(pixel) + 0.5F) * cells / static_cast<float>(length) - 0.5F);
  for (Share& share : shares) share.bin = std::clamp(share.bin, 0, cells - 1);
  return shares;
}

void vote(RowVector& histograms, const Matrix& map, Eigen::Index row, Eigen::Index column) {
  const auto at = [&](Eigen::Index down, Eigen::Index across) {
    return map(std::clamp<Eigen::Index>(row + down, 0, map.rows() - 1),
               std::clamp<Eigen::Index>(column + across, 0, map.cols() - 1));
  };
  const float across = at(0, 1) - at(0, -1);
  const float down = at(1, 0) - at(-1, 0);
  const float strength = std::sqrt(across * across + down * down);
  if (strength == 0) return;
  const auto angles = shares_at(std::atan2(down, across) * directions / (2 * std::numbers::pi_v<float>));
  for (const Share& cell_row : cell_shares(row, map.rows())) {
    for (const Share& cell_column : cell_shares(column, map.cols())) {
      for (const Share& angle : angles)
        histograms[(cell_row.bin * cells + cell_column.bin) * directions +
                   (angle.bin + directions) % directions] +=
            strength * cell_row.weight * cell_column.weight * angle.weight;
    }
  }
}

}  // namespace

RowVector hog_of_map(const MatrixView& map) {
  RowVector histograms = RowVector::Zero(Eigen::Index{cells} * cells * directions);
  if (map.size() == 0 || !map.allFinite() || map.isZero(0)) return histograms;
  const Matrix scaled = map / map.cwiseAbs().maxCoeff();
  for (Eigen::Index row = 0; row < map.rows(); ++row) {
    for (Eigen::Index column = 0; column < map.cols(); ++column) vote(histograms, scaled, row, column);
  }
  // Not block by block, as for photos: that would raise the noise where a model does not look to the level of
  // where it does. The root keeps a few peaks from deciding every distance.
  return histograms.cwiseSqrt().normalized();
}

}  // namespace fieldmark
