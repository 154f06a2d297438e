#pragma once

#include <Eigen/Core>

#include <span>
#include <vector>

namespace fieldmark {

/// A row per image or phrase.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Ref<const Matrix>;
using Vector = Eigen::VectorXf;
using RowVector = Eigen::RowVectorXf;

/// Row numbers into a matrix or a dataset.
using Rows = std::vector<int>;

// The products use every thread, and give the same bits on any number of threads.

/// left × right.
Matrix product(const MatrixView& left, const MatrixView& right);

/// left × rightᵀ: the dot product of each row of `left` with each row of `right`.
Matrix row_products(const MatrixView& left, const MatrixView& right);

/// leftᵀ × right: the dot product of each column of `left` with each column of `right`.
Matrix column_products(const MatrixView& left, const MatrixView& right);

/// A copy of the given rows, in the given order.
Matrix take_rows(const MatrixView& matrix, std::span<const int> rows);

/// The values at the given rows, in the given order.
template <typename Value>
std::vector<Value> take(const std::vector<Value>& values, std::span<const int> rows) {
  std::vector<Value> taken;
  taken.reserve(rows.size());
  for (const int row : rows) taken.push_back(values[row]);
  return taken;
}

/// Scales each row to unit length. Rows of zeros stay as they are.
void normalize_rows(Matrix& matrix);

/// 0, 1, ..., count - 1.
Rows all_rows(std::size_t count);

/// For each of `group_count` groups, the rows whose entry in `groups` names it. Negative entries are in none.
std::vector<Rows> rows_by_group(std::span<const int> groups, int group_count);

}  // namespace fieldmark
