#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/order.hpp"
#include "fieldmark/base/random.hpp"

namespace fieldmark {

/// Points that are made as they are asked for, and so need no matrix of their own.
struct PointSource {
  Eigen::Index count = 0;
  std::function<Matrix(std::span<const int>)> take;  ///< Called from any thread.

  /// The rows of `points`, which must outlive the result.
  static PointSource of(const MatrixView& points);
};

/// `rows` gathered by individual, in order of first appearance. With no `individuals`, each row is its own.
std::vector<Rows> rows_by_individual(std::span<const int> rows, std::span<const int> individuals);

/// One row for each individual among `rows`.
Rows one_row_each(std::span<const int> rows, std::span<const int> individuals);

/// The mean of the given rows.
RowVector mean_of(const MatrixView& points, std::span<const int> rows);

/// The rows less their mean.
Matrix centred(Matrix points);

/// A copy of the given rows, less `centre`.
Matrix rows_about(const MatrixView& points, std::span<const int> rows, const RowVector& centre);

/// At most `count` of `rows`, chosen at random and kept in order.
Rows sample_of(const Rows& rows, std::size_t count, Random& random);

/// Calls `task`, on every thread, with each short run of `rows` and the position at which it starts.
void each_block(std::span<const int> rows,
                const std::function<void(std::span<const int>, Eigen::Index)>& task);

/// Throws an Error unless there are `rows` entries in the list called `name`.
void check_length(std::size_t entries, std::size_t rows, const char* name);

/// Throws an Error that names the first row with a value that is infinite or not a number.
void check_measurable(const MatrixView& vectors);

/// The middle value, or the greater of the middle two. There must be one.
template <typename Value>
Value median(std::vector<Value> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace fieldmark
