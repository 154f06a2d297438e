#include "fieldmark/explain/black_box.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

#include "fieldmark/explain/hog.hpp"
#include "support/matrices.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

constexpr PictureShape planes{3, 30, 40};

bool is_in_disc(int pixel) { return std::hypot(pixel % planes.width - 14, pixel / planes.width - 17) < 9; }

/// A red disc on green, with grain.
RowVector disc_picture() {
  Random random(3);
  RowVector picture = normal_matrix(1, 3600, random) * 0.03F;
  for (int pixel = 0; pixel < 1200; ++pixel) picture[is_in_disc(pixel) ? pixel : 1200 + pixel] += 1;
  return picture;
}

/// Score 1 is weights · input + 100.
BlackBox linear(const RowVector& weights, const RowVector& baseline) {
  const auto predict = [weights](const Matrix& inputs) {
    Matrix scores = Matrix::Zero(inputs.rows(), 2);
    scores.col(1) = row_products(inputs, weights).array() + 100;
    return scores;
  };
  return {predict, baseline};
}

RowVector explain_by_lime(const BlackBox& model, const RowVector& input, int target, int samples = 0,
                          int segments = 0) {
  return explain_black_box(model, input, Rows{target}, std::vector<std::uint64_t>{0},
                           {BlackBoxMethod::lime, segments, samples});
}

RowVector explain_by_leaving_out(const BlackBox& model, const RowVector& input, int target,
                                 int segments = 0) {
  return explain_black_box(model, input, Rows{target}, std::vector<std::uint64_t>{0},
                           {BlackBoxMethod::leave_one_out, segments});
}

TEST(Segments, FollowEdgesInAnyLayoutAndScale) {
  const RowVector picture = disc_picture();
  const Segmentation found = segment_picture(picture, planes, 20);
  EXPECT_THAT(found.count, testing::AllOf(testing::Ge(14), testing::Le(28)));
  for (const Rows& values : rows_by_group(found.segments, found.count)) {
    const auto inside = std::ranges::count_if(values, [](int value) { return is_in_disc(value % 1200); });
    EXPECT_FALSE(values.empty());
    EXPECT_TRUE(inside == 0 || inside == std::ssize(values));
  }
  RowVector interleaved(3600);
  for (int value = 0; value < 3600; ++value)
    interleaved[value % 1200 * 3 + value / 1200] = picture[value] * 256;
  const Segmentation again = segment_picture(interleaved, {3, 30, 40, true}, 20);
  for (int value = 0; value < 3600; ++value)
    ASSERT_EQ(again.segments[value % 1200 * 3 + value / 1200], found.segments[value % 1200]);
}

TEST(Segments, AreNeverEmptyOrFarFromTheNumberWanted) {
  Random random(5);
  for (int trial = 0; trial < 60; ++trial) {
    const PictureShape shape{1 + random.below(3), 1 + random.below(40), 1 + random.below(40)};
    const int area = shape.height * shape.width;
    const int wanted = 1 + random.below(60);
    const RowVector noise =
        normal_matrix(1, Eigen::Index{shape.channels} * area, random) * static_cast<float>(trial % 3);
    const Segmentation found = segment_picture(noise, shape, wanted);
    const std::set used(found.segments.begin(), found.segments.end());
    EXPECT_EQ(std::vector(used.begin(), used.end()), all_rows(found.count));
    EXPECT_GE(3 * found.count, std::min(wanted, area));
    EXPECT_LE(found.count, 3 * wanted);
  }
}

TEST(BlackBox, BothAreExactOnALinearModelOfColumns) {
  Random random(7);
  const Matrix rows = normal_matrix(3, 12, random);
  RowVector input = rows.row(2);
  input[5] = rows(1, 5);
  const BlackBox model = linear(rows.row(0), rows.row(1));
  const RowVector truth = rows.row(0).cwiseProduct(input - rows.row(1));
  EXPECT_TRUE(explain_by_leaving_out(model, input, 1).isApprox(truth, 1e-4F));
  EXPECT_TRUE(explain_by_lime(model, input, 1).isApprox(truth, 1e-3F));
  EXPECT_EQ(explain_by_lime(model, input, 1)[5], 0);
  EXPECT_TRUE(explain_by_lime(model, input, 0).isZero(0));
  EXPECT_TRUE(explain_by_lime(model, model.baseline, 1).isZero(0));
}

TEST(BlackBox, LimeIsExactWhereOneColumnAloneDiffers) {
  const BlackBox model = linear(RowVector::Constant(3, 2), RowVector::Zero(3));
  EXPECT_NEAR(explain_by_lime(model, RowVector::Unit(3, 1), 1)[1], 2, 1e-3);
}

TEST(BlackBox, InputsShareBatchesAndKeepTheirOwnResults) {
  Random random(8);
  const Matrix inputs = normal_matrix(100, 5, random);
  std::atomic<int> calls = 0;
  const auto predict = [&](const Matrix& copies) -> Matrix {
    ++calls;
    return copies.leftCols(2).cwiseProduct(copies.rightCols(2));
  };
  const BlackBox model{predict, RowVector::Zero(5)};
  Rows targets(100);
  targets[77] = 1;
  const Matrix found = explain_black_box(model, inputs, targets, std::vector<std::uint64_t>(100), {});
  EXPECT_EQ(calls, 3);  // 200 copies of each, and 8,192 in a batch.
  for (const int row : {0, 39, 40, 77, 99})
    EXPECT_TRUE(found.row(row) == explain_by_lime(model, inputs.row(row), targets[row])) << row;
}

TEST(BlackBox, BothFindTheDiscThatTheModelLooksAt) {
  const RowVector picture = disc_picture();
  RowVector weights = RowVector::Zero(3600);
  for (int pixel = 0; pixel < 1200; ++pixel) weights[pixel] = is_in_disc(pixel) ? 1 : 0;
  BlackBox model = linear(weights, RowVector::Zero(3600));
  model.picture = planes;
  const float effect = weights.dot(picture);
  // So many samples do not fit in one batch.
  for (const RowVector& map :
       {explain_by_leaving_out(model, picture, 1, 20), explain_by_lime(model, picture, 1, 600, 20)}) {
    float inside = 0;
    for (int value = 0; value < 3600; ++value) inside += is_in_disc(value % 1200) ? map[value] : 0;
    EXPECT_NEAR(inside, effect, effect / 500);
    EXPECT_NEAR(map.cwiseAbs().sum(), effect, effect / 500);
  }
}

TEST(BlackBox, OnlyLimeSeesCausesThatBackEachOtherUp) {
  const BlackBox either{[](const Matrix& inputs) -> Matrix { return inputs.col(0).cwiseMax(inputs.col(1)); },
                        RowVector::Zero(3)};
  const RowVector input = RowVector::Ones(3);
  EXPECT_TRUE(explain_by_leaving_out(either, input, 0).isZero(0));
  // The weighted fit over all eight masks, in float64.
  const RowVector slopes = explain_by_lime(either, input, 0, 4000);
  EXPECT_THAT(slopes, testing::Pointwise(testing::FloatNear(0.02F), std::vector{0.231F, 0.231F, -0.008F}));
  EXPECT_TRUE(explain_by_lime(either, input, 0, 4000) == slopes);
}

TEST(BlackBox, SaysWhatIsWrong) {
  const RowVector ones = RowVector::Ones(5000);
  const BlackBox wide = linear(ones, ones * 0);
  const BlackBox narrow = linear(ones.head(2) * NAN, ones.head(2) * 0);
  EXPECT_THAT([&] { explain_by_lime(wide, ones, 1); }, fails_with("at most 4096"));
  EXPECT_THAT([&] { explain_by_lime(narrow, ones, 1); }, fails_with("the baseline has 2"));
  EXPECT_THAT([&] { explain_by_lime(narrow, ones.head(2), 1, -1); }, fails_with("--samples"));
  EXPECT_THAT([&] { explain_by_leaving_out(narrow, ones.head(2), 2); }, fails_with("score 2"));
  EXPECT_THAT([&] { explain_by_leaving_out(narrow, ones.head(2), 1); }, fails_with("not finite"));
}

Matrix bar(int column) {
  Matrix map = Matrix::Zero(28, 28);
  map.block(4, column, 20, 2).setOnes();
  return map;
}

TEST(Hog, ForgivesShiftsAndScaleButNotTurnsOrSign) {
  const RowVector upright = hog_of_map(bar(12));
  EXPECT_NEAR(upright.norm(), 1, 1e-5);
  EXPECT_TRUE(hog_of_map(bar(12) * 1e-30F).isApprox(upright));
  EXPECT_GT(hog_of_map(bar(14)).dot(upright), 0.9);  // The maps themselves share no pixel.
  EXPECT_LT(hog_of_map(bar(12).transpose()).dot(upright), 0.4);
  EXPECT_FALSE(hog_of_map(-bar(12)).isApprox(upright, 0.1F));
}

TEST(Hog, ARampVotesForOneDirectionInEveryCell) {
  const RowVector histograms = hog_of_map(Vector::LinSpaced(9, 0, -1).replicate(1, 5));
  ASSERT_EQ(histograms.size(), 192);
  for (int bin = 0; bin < 192; ++bin) EXPECT_EQ(histograms[bin] > 0.01F, bin % 12 == 9) << bin;
  EXPECT_TRUE(hog_of_map(Matrix::Ones(1, 1)) == RowVector::Zero(192));
}

}  // namespace
}  // namespace fieldmark
