#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/marks/contest.hpp"
#include "fieldmark/marks/controls.hpp"
#include "fieldmark/marks/selection.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "marks/world.hpp"

namespace fieldmark {
namespace {

Examples cycling_examples(int count, int classes) {
  std::vector<int> labels = all_rows(count);
  for (int& label : labels) label %= classes;
  return {labels, all_rows(count), classes};
}

TEST(Examples, ClassesAndIndividualsWeighTheSame) {
  const Examples examples({0, 0, 0, 1, 1}, {7, 7, 8, 9, 9}, 2);
  EXPECT_THAT(examples.class_sizes, testing::ElementsAre(2, 1));
  EXPECT_TRUE(examples.weights.isApprox(RowVector{{0.375F, 0.375F, 0.75F, 0.75F, 0.75F}}));
  EXPECT_TRUE(examples.class_means(Matrix{{0}, {2}, {5}, {1}, {3}}).isApprox(Matrix{{3}, {2}}));
}

TEST(Examples, FoldsAreEvenAndKeepAnIndividualTogether) {
  Examples examples = cycling_examples(60, 3);
  for (int& individual : examples.individuals) individual %= 30;
  const std::vector<int> folds = deal_folds(examples, 5, 1);
  std::map<std::pair<int, int>, int> sizes;
  for (int row = 0; row < 30; ++row) {
    EXPECT_EQ(folds[row], folds[row + 30]);
    ++sizes[{examples.labels[row], folds[row]}];
  }
  EXPECT_THAT(sizes, testing::Each(testing::Pair(testing::_, 2)));
}

TEST(Softmax, StandingsMatchTheDefinitionEvenForLopsidedLogits) {
  Random random(1);
  const Matrix logits = 15 * normal_matrix(4, 30, random);
  const Standings standings(logits);
  for (int example = 0; example < 30; ++example) {
    for (int label = 0; label < 4; ++label) {
      double others = 0;
      for (int other = 0; other < 4; ++other)
        others += other == label ? 0 : std::exp(double{logits(other, example)});
      EXPECT_NEAR(standings.opposition(label, example), std::log(others), 1e-3);
    }
  }
}

TEST(Contest, ItsLossIsCloseToRefittingWithoutEachExample) {
  Random random(2);
  constexpr int count = 40;
  const Examples examples = cycling_examples(count, 2);
  Matrix scores = normal_matrix(2, count, random);
  for (int row = 0; row < count; row += 2) scores.col(row).array() += 1.5F;
  const auto fit = [&](const Examples& weighted) {
    return Contest(scores, Rows{0, 1}, Standings(Matrix::Zero(2, count)), weighted, 0, 1)
        .fit({{0, 1}, Vector::Zero(3)});
  };
  double refitted = 0;
  for (int row = 0; row < count; ++row) {
    Examples without = examples;
    without.weights[row] = 0;
    const Vector parameters = fit(without).parameters;
    const double odds = parameters[0] + parameters.tail(2).dot(scores.col(row));
    refitted += std::log1p(std::exp(examples.labels[row] == 0 ? -odds : odds));
  }
  EXPECT_NEAR(fit(examples).loss, refitted, 0.04 * refitted);
}

TEST(Selection, KeepsItsRulesOnRandomProblems) {
  Random random(3);
  for (int trial = 0; trial < 15; ++trial) {
    const int classes = 2 + random.below(5);
    const Examples examples = cycling_examples(classes * (4 + random.below(20)), classes);
    const Matrix scores = normal_matrix(20, examples.size(), random) +
                          normal_matrix(20, classes, random)(Eigen::all, examples.labels);
    SelectionRules rules{.marks = 1 + random.below(4),
                         .clash = [](int first, int second) { return first % 5 == second % 5; }};
    rules.candidates.resize(classes);
    for (int phrase = 0; phrase < 20; ++phrase) rules.candidates[phrase % classes].push_back({phrase});

    const std::vector<Selected> selected = select_marks(scores, examples, rules);
    for (int label = 0; label < classes; ++label) {
      std::set<int> slots;
      for (const int phrase : selected[label].phrases) {
        EXPECT_EQ(phrase % classes, label);
        EXPECT_TRUE(slots.insert(phrase % 5).second);
      }
      EXPECT_LE(slots.size(), rules.marks);
      EXPECT_THAT(selected[label].weights, testing::Each(testing::Gt(0)));
    }
    // At the optimum of a free bias, each class is given as much probability as it has examples.
    const Vector given = softmax(class_scores(selected, scores)).rowwise().sum();
    EXPECT_TRUE(
        given.isApprox(Vector::Constant(classes, static_cast<float>(examples.size()) / classes), 0.03F));
  }
}

TEST(Selection, ReachesTheOptimumOverManyBatchesOnAnyNumberOfThreads) {
  Random random(5);
  constexpr int classes = 100;
  const Examples examples = cycling_examples(30 * classes, classes);
  const Matrix scores = normal_matrix(8, examples.size(), random) +
                        normal_matrix(8, classes, random)(Eigen::all, examples.labels);
  SelectionRules rules{.marks = 2, .clash = [](int /*first*/, int /*second*/) { return false; }};
  for (int label = 0; label < classes; ++label) rules.candidates.push_back({{label % 8}, {(label + 3) % 8}});
  std::vector<double> shares;
  const Matrix logits = class_scores(
      select_marks(scores, examples, rules, [&](double share) { shares.push_back(share); }), scores);
  EXPECT_TRUE(Vector(softmax(logits).rowwise().sum()).isApprox(Vector::Constant(classes, 30), 0.03F));
  EXPECT_TRUE(std::ranges::is_sorted(shares) && shares.size() > 1 && shares.back() == 1);
  with_threads(1,
               [&] { EXPECT_TRUE(logits == class_scores(select_marks(scores, examples, rules), scores)); });

  const Standings standings(logits);
  const Eigen::Index last = examples.size() - 1;
  EXPECT_NEAR(standings.opposition(0, last), std::log(logits.col(last).tail(classes - 1).array().exp().sum()),
              1e-3);
}

TEST(Controls, BothLearnClassesThatNoPhraseNames) {
  World world;
  for (int label = 0; label < 3; ++label)
    world.show(label, 24, std::string(8, 'x').substr(label) + " " + std::string(8, 'x').substr(label));
  const Examples examples = world.examples();
  const Matrix learned = world.vectors;
  for (int label = 0; label < 3; ++label)
    world.show(label, 5, std::string(8, 'x').substr(label) + " " + std::string(8, 'x').substr(label));
  const std::vector<int> expected(world.labels.end() - 15, world.labels.end());
  EXPECT_EQ(winners(learn_probe(learned, examples, 0)(world.vectors.bottomRows(15))), expected);

  Random random(4);
  const auto random_directions = [&](std::span<const std::string> words) {
    EXPECT_THAT(words.front(), testing::MatchesRegex("a beast with [a-z]{7}"));
    return Matrix(normal_matrix(std::ssize(words), World::width, random).rowwise().normalized());
  };
  EXPECT_EQ(winners(learn_nonsense(learned, examples, "a beast", 6,
                                   random_directions)(world.vectors.bottomRows(15))),
            expected);
}

}  // namespace
}  // namespace fieldmark
