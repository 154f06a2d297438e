#include <gmock/gmock.h>

#include "fieldmark/marks/accuracy.hpp"
#include "fieldmark/marks/appearance.hpp"
#include "fieldmark/marks/classifier.hpp"
#include "marks/world.hpp"

namespace fieldmark {
namespace {

/// Every image is of class 0, and the first `right` are predicted so.
Accuracy accuracy_of(int right, const std::vector<int>& individuals) {
  std::vector<int> predicted(individuals.size(), 1);
  std::fill_n(predicted.begin(), right, 0);
  return measure_accuracy({predicted}, {std::vector<int>(individuals.size()), individuals, 2}, 0)[0];
}

// The expected bounds are quantiles of Beta(right + 1/2, wrong + 1/2), from SciPy.
TEST(Accuracy, IntervalsAreJeffreysForIndependentImages) {
  const Estimate most = accuracy_of(80, all_rows(100)).plain;
  EXPECT_EQ(most.value, 0.8);
  EXPECT_NEAR(most.low, 0.7137, 0.012);
  EXPECT_NEAR(most.high, 0.8692, 0.012);
  const Estimate all = accuracy_of(10, all_rows(10)).plain;
  EXPECT_NEAR(all.low, 0.7828, 0.04);
  EXPECT_EQ(all.high, 1);
}

TEST(Accuracy, CopiesOfAnIndividualDoNotNarrowTheInterval) {
  std::vector<int> individuals = all_rows(200);
  for (int& individual : individuals) individual /= 10;
  EXPECT_NEAR(accuracy_of(160, individuals).plain.low, accuracy_of(16, all_rows(20)).plain.low, 1e-4);
}

TEST(Accuracy, BalancesClassesAndPairsComparisons) {
  std::vector<int> labels(100);
  std::fill_n(labels.begin(), 10, 1);
  const std::vector<int> always_the_common(100);
  const auto measured =
      measure_accuracy({always_the_common, always_the_common, labels}, {labels, all_rows(100), 2}, 0);
  EXPECT_DOUBLE_EQ(measured[0].plain.value, 0.9);
  EXPECT_DOUBLE_EQ(measured[0].balanced.value, 0.5);
  EXPECT_EQ(measured[1].shortfall.low, 0);
  EXPECT_LT(measured[2].shortfall.high, -0.03);
}

TEST(Accuracy, SeparationIsTheShareOfPairsInOrder) {
  Random random(1);
  std::vector<float> scores(60);
  std::vector<int> labels(60);
  for (int row = 0; row < 60; ++row)
    scores[row] = static_cast<float>(random.below(8) + (labels[row] = random.below(3)));
  double ordered = 0;
  double pairs = 0;
  for (int inside = 0; inside < 60; ++inside) {
    for (int outside = 0; outside < 60; ++outside) {
      if (labels[inside] != 2 || labels[outside] == 2) continue;
      ordered += std::clamp(scores[inside] - scores[outside] + 0.5, 0.0, 1.0);
      ++pairs;
    }
  }
  EXPECT_DOUBLE_EQ(class_separations(scores, labels, 3)[2], ordered / pairs);
}

TEST(Prediction, ReasonsExplainTheLeadOverTheRunnerUp) {
  const Mark red{
      .text = "red", .prompt = "red", .weight = 4, .average = 0.25F, .vector = RowVector{{1, 0, 0}}};
  const Mark blue{
      .text = "blue", .prompt = "blue", .weight = 2, .average = 0.5F, .vector = RowVector{{0, 1, 0}}};
  Mark big{.text = "big", .prompt = "big", .weight = 3, .average = 0.5F, .vector = RowVector{{0, 0, 1}}};
  Classifier classifier{{"first", 0, {red, big}}, {"far", -9, {}}};
  big.weight = 1;
  big.prompt = "a close up photo of big";
  classifier.push_back({"second", 1, {blue, big}});

  const Matrix image{{0.75F, 0, 0.75F}};
  const Prediction prediction = predict(classifier, image)[0];
  EXPECT_EQ(prediction.label, 0);
  EXPECT_EQ(prediction.runner_up, 2);
  EXPECT_FLOAT_EQ(prediction.lead, 5.25F - 1.75F);
  EXPECT_NEAR(prediction.probability, 1 / (1 + std::exp(-3.5)), 1e-5);
  EXPECT_THAT(reasons_for(prediction, classifier, image),
              testing::ElementsAre(testing::FieldsAre("red", true, 2), testing::FieldsAre("blue", false, 1),
                                   testing::FieldsAre("big", true, 0.5)));
}

TEST(Appearance, FlagsStrangersAndNotNewMembers) {
  World world;
  world.show(0, 5, "beast furry horns");
  world.show(1, 40, "beast scaly claws");
  const Appearance appearance = learn_appearance(world.vectors, world.examples());
  world.show(0, 30, "beast furry horns");
  EXPECT_THAT(appearance.unlike_every_class(world.vectors), testing::Each(false));
  EXPECT_TRUE(appearance.unlike_every_class(world.image("car car wheels wheels road"))[0]);
}

}  // namespace
}  // namespace fieldmark
