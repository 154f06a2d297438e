#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "fieldmark/subclass/neighbours.hpp"
#include "fieldmark/subclass/projection.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/valley.hpp"
#include "support/matrices.hpp"

namespace fieldmark {
namespace {

TEST(Neighbours, MatchesSortingAllDistances) {
  Random random(1);
  const Matrix points = normal_matrix(300, 6, random);
  const Neighbours neighbours(points, 5);
  for (int row = 0; row < 300; row += 37) {
    std::vector<float> distances(300);
    for (int other = 0; other < 300; ++other)
      distances[other] = (points.row(row) - points.row(other)).squaredNorm();
    std::ranges::sort(distances);
    for (int rank = 0; rank < 5; ++rank)
      EXPECT_NEAR(neighbours.of(row)[rank].squared_distance, distances[rank + 1], 1e-4);
  }
}

TEST(Projection, RecoversPlantedAxesInEveryShape) {
  Random random(2);
  for (const auto& [rows, columns] : {std::pair(20, 90), std::pair(90, 20), std::pair(120, 100)}) {
    Matrix points = 0.01F * normal_matrix(rows, columns, random);
    points.leftCols(2) =
        orthonormal_columns(normal_matrix(rows, 2, random)) * Eigen::Vector2f(5, 9).asDiagonal();
    const Axes axes = principal_axes(points, 2);
    EXPECT_NEAR(axes.values[0], 81, 0.1);
    EXPECT_NEAR(std::abs(axes.directions(1, 0)), 1, 1e-3);
    EXPECT_NEAR(std::abs(axes.directions(0, 1)), 1, 1e-3);
  }
}

TEST(Projection, ATwinHasTheSameCovariance) {
  Random random(3);
  const Matrix points = normal_matrix(50, 8, random);
  const Matrix scores = Projection(points, all_rows(50), {}, 8).scores(points, all_rows(50));
  const Matrix twin = gaussian_twin(scores, random);
  EXPECT_TRUE(column_products(twin, twin).isApprox(column_products(scores, scores), 1e-4F));
  EXPECT_FALSE(twin.isApprox(scores, 0.5F));
}

TEST(Valley, MeasuresAPlantedDipAndIgnoresATail) {
  std::vector<float> dipped{0};
  std::vector<float> tail{0};
  for (int step = 0; step < 191; ++step) {
    dipped.push_back(dipped.back() + (step >= 64 && step < 127 ? 4.0F : 1.0F));
    tail.push_back(tail.back() + std::pow(1.03F, static_cast<float>(step)));
  }
  EXPECT_NEAR(find_valley(dipped, 96).depth, 0.25, 1e-6);
  EXPECT_GT(find_valley(dipped, 96).surprise, 20);
  EXPECT_LT(find_valley(tail, 150).surprise, 1);
}

}  // namespace
}  // namespace fieldmark
