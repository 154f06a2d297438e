// Eigen's solvers are slow to compile, so each is instantiated here and nowhere else.
#include "fieldmark/subclass/algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace fieldmark {

Axes eigen_axes(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(symmetric);
  return {solver.eigenvectors().rowwise().reverse(), solver.eigenvalues().reverse()};
}

Matrix orthonormal_columns(const Matrix& tall) {
  const Eigen::HouseholderQR<Eigen::MatrixXf> factors(tall);
  Eigen::MatrixXf basis = Eigen::MatrixXf::Identity(tall.rows(), tall.cols());
  factors.householderQ().applyThisOnTheLeft(basis);
  return basis;
}

Matrix whitening_matrix(const Matrix& covariance) {
  const Eigen::LLT<Eigen::MatrixXf> factors(covariance);
  Eigen::MatrixXf inverse = Eigen::MatrixXf::Identity(covariance.rows(), covariance.cols());
  factors.matrixU().solveInPlace(inverse);
  return inverse;
}

}  // namespace fieldmark
