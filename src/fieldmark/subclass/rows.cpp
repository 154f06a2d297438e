#include "fieldmark/subclass/rows.hpp"

#include <unordered_map>
#include <unordered_set>

#include "fieldmark/base/blocks.hpp"
#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"

namespace fieldmark {

PointSource PointSource::of(const MatrixView& points) {
  const Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> values(points.data(), points.rows(), points.cols(),
                                                                 Eigen::OuterStride<>(points.outerStride()));
  return {points.rows(), [values](std::span<const int> rows) { return take_rows(values, rows); }};
}

std::vector<Rows> rows_by_individual(std::span<const int> rows, std::span<const int> individuals) {
  std::vector<Rows> gathered;
  std::unordered_map<int, std::size_t> places;
  for (const int row : rows) {
    const bool known = !individuals.empty() && individuals[row] >= 0;
    const auto [entry, is_new] = places.try_emplace(known ? individuals[row] : -1 - row, gathered.size());
    if (is_new) gathered.emplace_back();
    gathered[entry->second].push_back(row);
  }
  return gathered;
}

Rows one_row_each(std::span<const int> rows, std::span<const int> individuals) {
  Rows chosen;
  std::unordered_set<int> seen(rows.size());
  for (const int row : rows) {
    const bool known = !individuals.empty() && individuals[row] >= 0;
    if (seen.insert(known ? individuals[row] : -1 - row).second) chosen.push_back(row);
  }
  return chosen;
}

RowVector mean_of(const MatrixView& points, std::span<const int> rows) {
  Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(points.cols());
  for (const int row : rows) sum += points.row(row).cast<double>();
  return (sum / static_cast<double>(std::max<std::size_t>(rows.size(), 1))).cast<float>();
}

Matrix centred(Matrix points) {
  points.rowwise() -= mean_of(points, all_rows(points.rows()));
  return points;
}

Matrix rows_about(const MatrixView& points, std::span<const int> rows, const RowVector& centre) {
  Matrix taken = take_rows(points, rows);
  taken.rowwise() -= centre;
  return taken;
}

Rows sample_of(const Rows& rows, std::size_t count, Random& random) {
  if (rows.size() <= count) return rows;
  Rows positions = all_rows(rows.size());
  random.shuffle(positions);
  positions.resize(count);
  std::ranges::sort(positions);
  return take(rows, positions);
}

void each_block(std::span<const int> rows,
                const std::function<void(std::span<const int>, Eigen::Index)>& task) {
  constexpr Eigen::Index block_size = 256;
  const auto blocks = blocks_of(rows, block_size);
  parallel_for(blocks.size(), [&](int block) { task(blocks[block], block * block_size); });
}

void check_length(std::size_t entries, std::size_t rows, const char* name) {
  if (entries != rows) throw Error("expected {} for {} rows, but got {}", name, rows, entries);
}

void check_measurable(const MatrixView& vectors) {
  for (Eigen::Index row = 0; row < vectors.rows(); ++row) {
    if (!std::isfinite(vectors.row(row).squaredNorm()))
      throw Error("vector {} has a value that is infinite, too large or not a number", row + 1);
  }
}

}  // namespace fieldmark
