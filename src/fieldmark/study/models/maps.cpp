#include "fieldmark/study/models/maps.hpp"

#include <algorithm>

namespace fieldmark {
namespace {

/// For each of `cells` equal parts of 0 to 1, its share of each of `parts` equal parts of the given stretch.
Matrix overlaps(int cells, Eigen::Index parts, double start, double length) {
  Matrix shares(cells, parts);
  const double step = length / static_cast<double>(parts);
  for (int cell = 0; cell < cells; ++cell) {
    for (int part = 0; part < parts; ++part) {
      const double from = std::max(1.0 * cell / cells, start + (part * step));
      const double to = std::min((cell + 1.0) / cells, start + ((part + 1) * step));
      shares(cell, part) = static_cast<float>(std::max(0.0, to - from) / step);
    }
  }
  return shares;
}

}  // namespace

Matrix place_map(const Matrix& map, const InputFrame& frame, int height, int width) {
  // EXIF's orientations 5 to 8 swap the axes; then 2, 3, 6 and 7 mirror across, and 3, 4, 7 and 8 downwards.
  const bool is_swapped = frame.orientation >= 5;
  const int mirroring = (frame.orientation - 1) % 4;
  const auto& [left, top, across, down] = frame.region;
  const Matrix rows = overlaps(is_swapped ? width : height, map.rows(), top, down);
  const Matrix columns = overlaps(is_swapped ? height : width, map.cols(), left, across);
  Matrix placed = row_products(product(rows, map), columns);
  if (is_swapped) placed.transposeInPlace();
  if (mirroring == 1 || mirroring == 2) placed.rowwise().reverseInPlace();
  if (mirroring >= 2) placed.colwise().reverseInPlace();
  return placed;
}

}  // namespace fieldmark
