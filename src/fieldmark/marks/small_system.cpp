#include "fieldmark/marks/small_system.hpp"

#include <Eigen/Cholesky>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {

Matrix hessian_of(const Matrix& features, const Eigen::Ref<const RowVector>& curvature) {
  Matrix hessian = Matrix::Zero(features.rows(), features.rows());
  RowVector weighted(features.cols());
  for (int row = 0; row < hessian.rows(); ++row) {
    weighted = features.row(row).cwiseProduct(curvature);
    for (int column = 0; column <= row; ++column) hessian(row, column) = weighted.dot(features.row(column));
  }
  return hessian;
}

Matrix penalised_inverse(const MatrixView& hessian, float ridge) {
  Eigen::MatrixXd whole = hessian.cast<double>();
  // The relative term covers the rounding of the sums, so that the factorisation cannot fail.
  for (int row = 0; row < whole.rows(); ++row)
    whole(row, row) += (row == 0 ? bias_ridge : ridge) + 1e-5 * whole(row, row);
  return whole.llt().solve(Eigen::MatrixXd::Identity(whole.rows(), whole.rows())).cast<float>();
}

}  // namespace fieldmark
