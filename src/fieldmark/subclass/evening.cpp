#include "fieldmark/subclass/evening.hpp"

#include <cmath>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/rows.hpp"

namespace fieldmark {
namespace {

constexpr float evening_power = 0.75F;  // 1 would make all spreads equal.
constexpr float floor_share = 0.1F;     // Of the usual spread, so that a silent column is not blown up.

}  // namespace

Matrix with_even_columns(const MatrixView& vectors, std::span<const int> labels, int class_count) {
  Matrix evened = vectors;
  const std::vector<Rows> classes = rows_by_group(labels, class_count);
  parallel_for(class_count, [&](int label) {
    const RowVector mean = mean_of(vectors, classes[label]);
    RowVector squares = RowVector::Zero(vectors.cols());
    for (const int row : classes[label]) squares += (vectors.row(row) - mean).cwiseAbs2();
    const float usual = squares.mean();
    if (usual <= 0) return;
    const RowVector scales = ((squares / usual).array().sqrt() + floor_share).pow(-evening_power);
    for (const int row : classes[label])
      evened.row(row) = mean + (vectors.row(row) - mean).cwiseProduct(scales);
  });
  return evened;
}

}  // namespace fieldmark
