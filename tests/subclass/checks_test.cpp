// Duplicates, confounds and wrong labels.
#include <gmock/gmock.h>

#include <limits>

#include "fieldmark/subclass/confounds.hpp"
#include "fieldmark/subclass/duplicates.hpp"
#include "fieldmark/subclass/wrong_labels.hpp"
#include "subclass/planted.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

int count_individuals(const Matrix& vectors) { return std::ranges::max(find_individuals(vectors)) + 1; }

TEST(Duplicates, JoinsCopiesAtAnyScale) {
  Planted set(30);
  set.add_blob(0, 100);
  set.add_copies(0, 5, 11, 0.2F);
  set.add_copies(1, 9, 1, 0);
  for (const float scale : {1e-4F, 1.0F, 1e4F}) {
    const std::vector<int> individuals = find_individuals(scale * set.vectors);
    EXPECT_EQ(std::ranges::count(individuals, 5), 12);
    EXPECT_EQ(individuals.back(), 9);
    EXPECT_EQ(individuals[99], 99);
  }
}

TEST(Duplicates, JoinsPairsWhenEveryRowHasOne) {
  Planted set(30);
  set.add_blob(0, 80);
  set.add(0, set.vectors + 0.1F * normal_matrix(80, 30, set.random));
  EXPECT_EQ(count_individuals(set.vectors), 80);
}

TEST(Duplicates, DoesNotChainADenseClass) {
  for (const int dimensions : {2, 10, 100}) {
    Planted set(dimensions);
    set.add_blob(0, 400, {{0, 10}});
    set.add(1, 0.15F * normal_matrix(200, dimensions, set.random));
    EXPECT_GT(count_individuals(set.vectors), 588) << dimensions << " dimensions";
  }
}

TEST(Duplicates, FindsCloseCopiesInALargeSet) {
  Planted set(32);
  set.add_blob(0, 6000);
  set.add(1, set.vectors.topRows(200) + 0.01F * normal_matrix(200, 32, set.random));
  EXPECT_NEAR(count_individuals(set.vectors), 6000, 3);
}

TEST(Duplicates, TinyClassesAreNoBurstsButOneImageUnderTwoLabelsIsJoined) {
  Planted set(30);
  for (int label = 0; label < 40; ++label)
    set.add(label,
            (0.1F * normal_matrix(4, 30, set.random)).rowwise() + normal_matrix(1, 30, set.random).row(0));
  set.add(1, Matrix(set.vectors.topRows(1)));
  Rows originals = all_rows(set.labels.size());
  originals.back() = 0;
  const std::vector<int> individuals = find_individuals(set.vectors, {}, set.labels, originals, {});
  EXPECT_EQ(individuals.back(), 0);
  EXPECT_GT(std::ranges::max(individuals), 150);
  EXPECT_LT(count_individuals(set.vectors), 50);
}

TEST(Duplicates, CombinesGivenIndividualsWithCopies) {
  Planted set(30);
  set.add_blob(0, 4);
  set.add_copies(0, 3, 1, 0);
  EXPECT_THAT(find_individuals(set.vectors, std::vector{-1, 70, -1, -1, 70}), ElementsAre(0, 1, 2, 1, 1));
  EXPECT_THAT(find_individuals(Matrix(0, 3)), IsEmpty());
}

class Confounds : public testing::Test {
 protected:
  Confounds() {
    set.add_blob(0, 40);
    set.add_blob(0, 30, {{0, 14}});
    found = set.search();
  }

  template <typename Value>
  Covariate column(Covariate::Kind kind, const Value& value_of) {
    Covariate covariate{kind, {}};
    for (int row = 0; row < 70; ++row) covariate.values.push_back(value_of(row));
    return covariate;
  }

  Planted set{20};
  Subclasses found;
};

TEST_F(Confounds, NamesOnlyTheColumnsThatASplitFollows) {
  using enum Covariate::Kind;
  const std::vector covariates{
      column(categorical, [](int row) { return row % 2; }),
      column(categorical, [](int row) { return row; }),
      column(numeric, [](int) { return std::numeric_limits<double>::quiet_NaN(); }),
      column(numeric, [](int row) { return row < 38 ? 640 : 320; }),
      column(categorical, [](int row) { return row / 5; }),
  };
  const std::vector<Confound> confounds = find_confounds(found, covariates, {});
  ASSERT_EQ(confounds.size(), 2);
  EXPECT_EQ(confounds[0].covariate, 4);
  EXPECT_NEAR(confounds[0].agreement, 1, 1e-9);
  EXPECT_EQ(confounds[1].covariate, 3);
  EXPECT_NEAR(confounds[1].agreement, 38.0 / 40, 1e-9);
  EXPECT_EQ(confounds[1].value_inside, confounds[1].subclass == 0 ? 640 : 320);
}

TEST_F(Confounds, FourIndividualsProveNothing) {
  std::vector<int> individuals(70);
  for (int row = 0; row < 70; ++row) individuals[row] = row / 20;
  const std::vector covariates{column(Covariate::Kind::categorical, [](int row) { return row / 40; })};
  EXPECT_THAT(find_confounds(found, covariates, individuals), IsEmpty());
  EXPECT_EQ(find_confounds(found, covariates, {}).size(), 1);
}

WrongLabels wrong_labels(const Planted& set) {
  const std::vector<int> individuals = find_individuals(set.vectors);
  return find_wrong_labels(set.vectors, set.labels, individuals, set.search(individuals));
}

TEST(WrongLabels, FindsAnImageWithItsCopiesAndASubclass) {
  Planted set(20);
  for (int label = 0; label < 3; ++label) set.add_blob(label, 70, {{label, 10}});
  const int stray = set.add_blob(0, 1, {{1, 10}}).front();
  set.add_copies(0, stray, 2, 0.01F);
  set.add_blob(1, 20, {{2, 10}});
  const WrongLabels wrong = wrong_labels(set);
  ASSERT_EQ(wrong.images.size(), 3);
  EXPECT_EQ(std::pair(wrong.images[0].row, wrong.images[0].looks_like), std::pair(stray, 1));
  ASSERT_EQ(wrong.subclasses.size(), 1);
  EXPECT_EQ(std::pair(wrong.subclasses[0].label, wrong.subclasses[0].looks_like), std::pair(1, 2));
}

TEST(WrongLabels, AccusesNobodyWhereClassesOverlap) {
  Planted set(10);
  set.add_blob(0, 200);
  set.add_blob(1, 200, {{0, 1}});
  EXPECT_THAT(wrong_labels(set).images, IsEmpty());
}

TEST(WrongLabels, CopesWithOneRowAndWithNone) {
  Planted set(4);
  EXPECT_THAT(wrong_labels(set).images, IsEmpty());
  set.add_blob(0, 1);
  EXPECT_THAT(wrong_labels(set).images, IsEmpty());
}

}  // namespace
}  // namespace fieldmark
