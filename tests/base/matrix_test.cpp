#include "fieldmark/base/matrix.hpp"

#include <algorithm>
#include <limits>

#include "fieldmark/base/order.hpp"
#include "fieldmark/base/parallel.hpp"
#include "support/matrices.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

Matrix product_by_definition(const Matrix& left, const Matrix& right) {
  Matrix result = Matrix::Zero(left.rows(), right.cols());
  for (int row = 0; row < left.rows(); ++row) {
    for (int inner = 0; inner < left.cols(); ++inner) result.row(row) += left(row, inner) * right.row(inner);
  }
  return result;
}

TEST(Matrix, ProductsFollowTheDefinitionInEveryShape) {
  Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const Matrix left = normal_matrix(1 + random.below(900), 1 + random.below(12), random);
    const Matrix right = normal_matrix(left.cols(), 1 + random.below(12), random);
    const Matrix expected = product_by_definition(left, right);
    EXPECT_TRUE(product(left, right).isApprox(expected, 1e-5F));
    EXPECT_TRUE(row_products(left, Matrix(right.transpose())).isApprox(expected, 1e-5F));
    EXPECT_TRUE(column_products(Matrix(left.transpose()), right).isApprox(expected, 1e-5F));
  }
}

TEST(Matrix, ProductsReadBlocksOfWiderMatrices) {
  Random random(2);
  const Matrix wide = normal_matrix(9, 9, random);
  EXPECT_TRUE(product(wide.leftCols(4), wide.block(2, 3, 4, 5))
                  .isApprox(product_by_definition(wide.leftCols(4), wide.block(2, 3, 4, 5))));
}

TEST(Matrix, ProductsHaveTheSameBitsOnAnyNumberOfThreads) {
  Random random(3);
  const Matrix left = normal_matrix(1000, 200, random);
  Matrix alone;
  with_threads(1, [&] { alone = row_products(left, left.topRows(50)); });
  EXPECT_TRUE(alone == row_products(left, left.topRows(50)));
}

TEST(Matrix, EmptySumsAreZeroAndMismatchesAreRefused) {
  EXPECT_TRUE(product(Matrix(2, 0), Matrix(0, 3)) == Matrix::Zero(2, 3));
  EXPECT_THAT([] { product(Matrix::Zero(2, 3), Matrix::Zero(4, 5)); }, fails_with("2 x 3 by 4 x 5"));
}

TEST(Matrix, NormalizingLeavesZeroRowsAndSurvivesHugeOnes) {
  Matrix matrix{{3e30F, 4e30F}, {0, 0}};
  normalize_rows(matrix);
  EXPECT_TRUE(matrix.isApprox(Matrix{{0.6F, 0.8F}, {0, 0}}));
}

TEST(Order, IsThatOfAStableSort) {
  Random random(4);
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> values{0.0F, -0.0F, infinity, 0.0F, -infinity, 1e-42F, -1e-42F};
  values.resize(1000);
  for (float& value : std::span(values).subspan(7))
    value = static_cast<float>(random.below(2) == 0 ? random.below(9) - 4 : 1e3 * random.normal());
  Rows expected = all_rows(values.size());
  std::ranges::stable_sort(expected, {}, [&](int position) { return values[position]; });
  EXPECT_EQ(ascending_order(values), expected);
  EXPECT_TRUE(ascending_order({}).empty());
}

}  // namespace
}  // namespace fieldmark
