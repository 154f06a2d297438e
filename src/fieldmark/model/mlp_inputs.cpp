#include "fieldmark/model/mlp_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"

namespace fieldmark {
namespace {

struct ColumnRanges {
  RowVector lowest;
  RowVector highest;
  std::vector<int> filled;  ///< How many values are not zero.
};

ColumnRanges ranges_of(const MatrixView& inputs, std::span<const int> rows) {
  ColumnRanges ranges{inputs.row(rows[0]), inputs.row(rows[0]), std::vector<int>(inputs.cols())};
  for (const int row : rows) {
    ranges.lowest = ranges.lowest.cwiseMin(inputs.row(row));
    ranges.highest = ranges.highest.cwiseMax(inputs.row(row));
    const float* value = inputs.row(row).data();
    for (int& count : ranges.filled) count += static_cast<int>(*value++ != 0);
  }
  return ranges;
}

bool is_mostly_zero(const ColumnRanges& ranges, std::size_t rows) {
  std::size_t filled = 0;
  for (const int count : ranges.filled) filled += count;
  return 2 * filled < rows * ranges.filled.size();
}

void choose_scales(ScaledInputs& scaled, const MatrixView& inputs, std::span<const int> rows,
                   const ColumnRanges& ranges) {
  const auto count = static_cast<double>(rows.size());
  Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(inputs.cols());
  Eigen::RowVectorXd variance = mean;
  for (const int row : rows) mean += inputs.row(row).cast<double>();
  mean /= count;
  for (const int row : rows) variance += (inputs.row(row).cast<double>() - mean).cwiseAbs2();
  scaled.centre = scaled.scale = RowVector::Zero(inputs.cols());
  for (const int column : scaled.varying) {
    const bool is_sparse = 2 * ranges.filled[column] < count;
    const double spread = is_sparse ? std::max(-ranges.lowest[column], ranges.highest[column])
                                    : std::sqrt(variance[column] / count);
    scaled.centre[column] = is_sparse ? 0 : static_cast<float>(mean[column]);
    scaled.scale[column] =
        static_cast<float>(1 / std::max<double>(spread, std::numeric_limits<float>::min()));
  }
}

/// Sets `sparse` to point into the values that it gives.
std::vector<SparseValue> pack_rows(const MatrixView& inputs, std::span<const int> rows,
                                   const ScaledInputs& scaled, std::span<SparseRow> sparse) {
  const auto width = static_cast<int>(scaled.varying.size());
  std::vector<SparseValue> line(width + 1);
  std::vector<SparseValue> block;
  std::vector<std::size_t> starts(rows.size() + 1);
  RowVector values;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    values = inputs.row(rows[index]);
    if (scaled.scale.size() > 0) values = (values - scaled.centre).cwiseProduct(scaled.scale);
    auto next = line.begin();
    for (int place = 0; place < width; ++place) {
      const float value = values[scaled.varying[place]];
      *next = {place, value};
      next += static_cast<int>(value != 0);
    }
    *next++ = {width, 1};
    block.insert(block.end(), line.begin(), next);
    starts[index + 1] = block.size();
  }
  block.shrink_to_fit();
  for (std::size_t index = 0; index < rows.size(); ++index)
    sparse[index] = {&block[starts[index]], starts[index + 1] - starts[index]};
  return block;
}

}  // namespace

ScaledInputs scale_inputs(const MatrixView& inputs, const MlpLesson& lesson) {
  constexpr std::size_t block_rows = 64;
  const std::size_t count = lesson.rows.size();
  const ColumnRanges ranges = ranges_of(inputs, lesson.rows);
  ScaledInputs scaled{.varying = all_rows(inputs.cols())};
  std::erase_if(scaled.varying, [&](int column) { return ranges.lowest[column] == ranges.highest[column]; });
  if (scaled.varying.empty())
    throw Error("all {} training rows have the same inputs, so there is nothing to learn from", count);
  if (!lesson.is_pixels || !is_mostly_zero(ranges, count)) choose_scales(scaled, inputs, lesson.rows, ranges);
  scaled.rows.resize(count);
  scaled.blocks.resize((count + block_rows - 1) / block_rows);
  parallel_for(scaled.blocks.size(), [&](int block) {
    const std::size_t first = block * block_rows;
    const std::size_t size = std::min(block_rows, count - first);
    scaled.blocks[block] = pack_rows(inputs, lesson.rows.subspan(first, size), scaled,
                                     std::span(scaled.rows).subspan(first, size));
  });
  return scaled;
}

}  // namespace fieldmark
