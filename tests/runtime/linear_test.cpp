#include <openvino/op/parameter.hpp>

#include "fieldmark/runtime/avx2_product.hpp"
#include "fieldmark/runtime/network.hpp"
#include "support/matrices.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

Matrix run_linear(Matrix inputs, const Matrix& weights, const Matrix& bias, Arithmetic arithmetic) {
  const auto input =
      std::make_shared<ov::op::v0::Parameter>(ov::element::f32, ov::PartialShape{-1, inputs.cols()});
  const auto model = std::make_shared<ov::Model>(ov::OutputVector{linear(input, weights, bias, arithmetic)},
                                                 ov::ParameterVector{input});
  const ov::Shape shape{static_cast<std::size_t>(inputs.rows()), static_cast<std::size_t>(inputs.cols())};
  return Network(model, arithmetic).run({ov::element::f32, shape, inputs.data()}).front();
}

Matrix in_float32(const Matrix& inputs, const Matrix& weights, const Matrix& bias) {
  return row_products(inputs, weights).rowwise() + bias.row(0);
}

Matrix in_avx2(const Matrix& inputs, const Matrix& weights, const Matrix& bias) {
  Matrix outputs(inputs.rows(), weights.rows());
  Avx2Product(weights, bias).apply(inputs.data(), inputs.rows(), outputs.data());
  return outputs;
}

TEST(Linear, EveryArithmeticIsCloseToTheFloatProduct) {
  Random random(1);
  const Matrix inputs = normal_matrix(9, 256, random);
  const Matrix bias = normal_matrix(1, 64, random);
  Matrix weights = normal_matrix(64, 256, random);
  weights.row(0).setZero();
  weights.row(1) = weights.row(1).cwiseAbs();
  const Matrix expected = in_float32(inputs, weights, bias);
  EXPECT_TRUE(run_linear(inputs, weights, bias, Arithmetic::float32).isApprox(expected, 1e-5F));
  EXPECT_TRUE(run_linear(inputs, weights, bias, Arithmetic::int8).isApprox(expected, 0.02F));
  EXPECT_TRUE(run_linear(inputs, weights, bias, fastest_arithmetic()).isApprox(expected, 0.03F));
}

class Avx2 : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_avx2()) GTEST_SKIP() << "this CPU lacks AVX2";
  }
};

TEST_F(Avx2, IsCloseToTheFloatProductInEveryShape) {
  Random random(2);
  for (int trial = 0; trial < 12; ++trial) {
    const Matrix weights = normal_matrix(32 * (1 + random.below(3)), 64 * (1 + random.below(3)), random);
    const Matrix inputs = normal_matrix(1 + random.below(140), weights.cols(), random);
    const Matrix bias = normal_matrix(1, weights.rows(), random);
    EXPECT_TRUE(in_avx2(inputs, weights, bias).isApprox(in_float32(inputs, weights, bias), 0.03F));
  }
}

// A row times itself is where Cauchy-Schwarz is tight, and a few large neighbours are where bytes saturate.
TEST_F(Avx2, SumsDoNotOverflowInTheWorstCases) {
  Random random(3);
  for (int width = 1; width <= 64; ++width) {
    Matrix rows = Matrix::Zero(32, 64);
    rows.leftCols(width) = normal_matrix(32, width, random);
    rows.topLeftCorner(1, width).setConstant(1);
    rows.row(1) = -rows.row(0);
    const Matrix bias = Matrix::Zero(1, 32);
    const Vector lengths = rows.rowwise().norm();
    const Matrix errors = (in_avx2(rows, rows, bias) - in_float32(rows, rows, bias)).cwiseAbs();
    EXPECT_LT(errors.cwiseQuotient(lengths * lengths.transpose()).maxCoeff(), 0.05F) << width;
  }
}

TEST_F(Avx2, ARowGivesTheSameBitsWhateverItsNeighbours) {
  Random random(4);
  const Matrix weights = normal_matrix(32, 128, random);
  const Matrix inputs = normal_matrix(70, 128, random);
  const Matrix bias = normal_matrix(1, 32, random);
  EXPECT_TRUE(in_avx2(inputs, weights, bias).row(66) == in_avx2(inputs.row(66), weights, bias));
  EXPECT_TRUE(in_avx2(Matrix::Zero(1, 128), weights, bias).isApprox(bias));
}

}  // namespace
}  // namespace fieldmark
