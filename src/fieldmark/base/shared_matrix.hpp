#pragma once

#include <memory>
#include <utility>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// A matrix that is only read, so that copies share it and it can lie in the caller's memory.
class SharedMatrix {
 public:
  using Values = Eigen::Map<const Matrix>;

  SharedMatrix() = default;
  SharedMatrix(Matrix&& matrix)
      : own_(std::make_shared<Matrix>(std::move(matrix))),
        start_(own_, own_->data()),
        rows_(own_->rows()),
        columns_(own_->cols()) {}
  /// `start` points at the values, row by row, and keeps them alive.
  SharedMatrix(std::shared_ptr<const float> start, Eigen::Index rows, Eigen::Index columns)
      : start_(std::move(start)), rows_(rows), columns_(columns) {}

  [[nodiscard]] Values values() const { return {start_.get(), rows_, columns_}; }
  operator MatrixView() const { return values(); }

  [[nodiscard]] Eigen::Index rows() const { return rows_; }
  [[nodiscard]] Eigen::Index cols() const { return columns_; }
  [[nodiscard]] Eigen::Map<const RowVector> row(Eigen::Index row) const {
    return {start_.get() + row * columns_, columns_};
  }

  /// A matrix to change: this one's own if no one else sees it, and else a copy.
  [[nodiscard]] Matrix release() && {
    const SharedMatrix taken = std::exchange(*this, {});
    return taken.own_.use_count() == 2 ? std::move(*taken.own_) : Matrix(taken.values());
  }

 private:
  std::shared_ptr<Matrix> own_;  ///< Shares its count with `start_`.
  std::shared_ptr<const float> start_;
  Eigen::Index rows_ = 0;
  Eigen::Index columns_ = 0;
};

}  // namespace fieldmark
