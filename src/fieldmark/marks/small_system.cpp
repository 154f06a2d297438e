#include "fieldmark/marks/small_system.hpp"

#include <Eigen/Cholesky>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {

Matrix inverse_hessian(const Matrix& features, const Eigen::Ref<const RowVector>& curvature, float ridge) {
  const Eigen::Index size = features.rows();
  Eigen::MatrixXd hessian = Eigen::MatrixXd::Zero(size, size);
  RowVector weighted(features.cols());
  for (int row = 0; row < size; ++row) {
    weighted = features.row(row).cwiseProduct(curvature);
    for (int column = 0; column <= row; ++column) hessian(row, column) = weighted.dot(features.row(column));
    // The relative term covers the rounding of the sums, so that the factorisation cannot fail.
    hessian(row, row) += (row == 0 ? bias_ridge : ridge) + 1e-5 * hessian(row, row);
  }
  return hessian.llt().solve(Eigen::MatrixXd::Identity(size, size)).cast<float>();
}

}  // namespace fieldmark
