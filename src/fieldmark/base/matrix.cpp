#include "fieldmark/base/matrix.hpp"

#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

#include <algorithm>
#include <numeric>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"

namespace fieldmark {
namespace {

// Blocks of a fixed height, so that the thread count cannot change the order of any sum.
constexpr Eigen::Index block_rows = 384;

struct Operand {
  const MatrixView* matrix;
  bool transposed;

  [[nodiscard]] Eigen::Index rows() const { return transposed ? matrix->cols() : matrix->rows(); }
  [[nodiscard]] Eigen::Index columns() const { return transposed ? matrix->rows() : matrix->cols(); }
  [[nodiscard]] char flag() const { return transposed ? 'T' : 'N'; }
  [[nodiscard]] Eigen::Index stride() const { return std::max(matrix->outerStride(), matrix->cols()); }
  [[nodiscard]] const float* row(Eigen::Index index) const {
    return matrix->data() + index * (transposed ? 1 : stride());
  }
};

Matrix multiply(const Operand& left, const Operand& right) {
  if (left.columns() != right.rows()) {
    throw Error("cannot multiply {} x {} by {} x {}", left.rows(), left.columns(), right.rows(),
                right.columns());
  }
  if (left.matrix->size() == 0 || right.matrix->size() == 0)
    return Matrix::Zero(left.rows(), right.columns());
  Matrix result(left.rows(), right.columns());
  parallel_for((left.rows() + block_rows - 1) / block_rows, [&](int block) {
    const Eigen::Index first = block * block_rows;
    omp_set_num_threads(1);  // Otherwise each worker starts an OpenMP team of its own inside oneDNN.
    const auto status = dnnl_sgemm(left.flag(), right.flag(), std::min(block_rows, left.rows() - first),
                                   right.columns(), left.columns(), 1, left.row(first), left.stride(),
                                   right.row(0), right.stride(), 0, &result(first, 0), result.cols());
    if (status != dnnl_success)
      throw Error("a matrix product failed with oneDNN status {}", static_cast<int>(status));
  });
  return result;
}

}  // namespace

Matrix product(const MatrixView& left, const MatrixView& right) {
  return multiply({&left, false}, {&right, false});
}

Matrix row_products(const MatrixView& left, const MatrixView& right) {
  return multiply({&left, false}, {&right, true});
}

Matrix column_products(const MatrixView& left, const MatrixView& right) {
  return multiply({&left, true}, {&right, false});
}

Matrix take_rows(const MatrixView& matrix, std::span<const int> rows) {
  Matrix taken(std::ssize(rows), matrix.cols());
  // The C library copies with wider registers than a portable build of Eigen has.
  for (Eigen::Index index = 0; index < taken.rows(); ++index)
    std::copy_n(matrix.row(rows[index]).data(), matrix.cols(), taken.row(index).data());
  return taken;
}

void normalize_rows(Matrix& matrix) {
  for (auto row : matrix.rowwise()) row.stableNormalize();
}

Rows all_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<Rows> rows_by_group(std::span<const int> groups, int group_count) {
  std::vector<Rows> rows(group_count);
  for (int row = 0; row < std::ssize(groups); ++row) {
    if (groups[row] >= 0) rows[groups[row]].push_back(row);
  }
  return rows;
}

}  // namespace fieldmark
