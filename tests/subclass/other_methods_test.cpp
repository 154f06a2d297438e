#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/agreement.hpp"
#include "fieldmark/subclass/dbscan.hpp"
#include "fieldmark/subclass/evening.hpp"
#include "fieldmark/subclass/gaussians.hpp"
#include "fieldmark/subclass/layout.hpp"
#include "fieldmark/subclass/mixture.hpp"
#include "fieldmark/subclass/paper_clusters.hpp"
#include "fieldmark/subclass/treatment.hpp"
#include "subclass/planted.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// DBSCAN by its definition, with every distance worked out.
struct PlainDbscan {
  PlainDbscan(const Matrix& points, float eps) : near(points.rows()), cluster(points.rows(), -1) {
    for (int row = 0; row < points.rows(); ++row) {
      for (int other = 0; other < points.rows(); ++other) {
        if ((points.row(row) - points.row(other)).norm() <= eps) near[row].push_back(other);
      }
    }
    for (int row = 0; row < points.rows(); ++row) spread(row, row);
  }

  [[nodiscard]] bool is_core(int row) const { return near[row].size() >= 5; }

  void spread(int row, int name) {
    if (!is_core(row) || cluster[row] >= 0) return;
    cluster[row] = name;
    for (const int other : near[row]) spread(other, name);
  }

  std::vector<Rows> near;
  std::vector<int> cluster;  ///< Of the core rows.
};

TEST(Dbscan, FollowsItsDefinition) {
  for (int seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const Matrix points = normal_matrix(120, 2 + seed % 2, random);
    const auto eps = static_cast<float>(random.uniform(0.25, 0.6));
    const PlainDbscan plain(points, eps);
    const std::vector<int> found = dbscan(points, eps, 5);
    for (int row = 0; row < points.rows(); ++row) {
      std::set<int> reached;
      for (const int other : plain.near[row]) {
        if (plain.is_core(other)) reached.insert(found[other]);
      }
      EXPECT_TRUE(reached.empty() ? found[row] == -1 : reached.contains(found[row]) && found[row] >= 0);
      for (int other = 0; other < row && plain.is_core(row); ++other) {
        if (!plain.is_core(other)) continue;
        ASSERT_EQ(found[row] == found[other], plain.cluster[row] == plain.cluster[other]);
      }
    }
  }
}

/// Class 0 is two blobs; classes 1 and 2 are one each.
Planted one_merged_class(float gap) {
  Planted planted(12);
  planted.add_blob(0, 200);
  planted.add_blob(0, 150, {{0, gap}});
  planted.add_blob(1, 200, {{1, 12}});
  planted.add_blob(2, 200, {{2, 12}});
  return planted;
}

TEST(PaperClusters, FindTheMergedClassWithoutBeingGivenEps) {
  const Planted planted = one_merged_class(14);
  const PaperPoints points = paper_points(planted.vectors, planted.labels, false);
  const PaperClusters clusters = cluster_like_paper(points, 3, 0);
  EXPECT_EQ(points.scores.cols(), 5);
  EXPECT_TRUE(clusters.automatic);
  EXPECT_EQ(clusters.found.classes[0].subclasses.size(), 2);
  EXPECT_EQ(clusters.found.classes[0].rank, 1);
  EXPECT_EQ(clusters.found.classes[1].verdict, Verdict::no_evidence);
  EXPECT_GT(clusters.classes[0].variance, 5 * clusters.classes[1].variance);
  EXPECT_THAT(paper_warnings(clusters, {"a", "b", "c"}), testing::IsEmpty());
  for (int row = 0; row < 350; ++row) {
    const Membership& member = clusters.found.rows[row];
    EXPECT_TRUE(member.subclass == planted.truth[row] ||
                (member.subclass < 0 && member.role == Role::outlying));
  }
}

TEST(PaperClusters, CallOutCollapseAndNoise) {
  const Planted planted = one_merged_class(14);
  const PaperPoints points = paper_points(planted.vectors, planted.labels, false);
  const auto warnings = [&](double eps) {
    return paper_warnings(cluster_like_paper(points, 3, eps), {"a", "b", "c"});
  };
  EXPECT_THAT(warnings(100), ElementsAre(HasSubstr("collapsed")));
  EXPECT_THAT(warnings(0.01), ElementsAre(HasSubstr("noise or in tiny clusters in a, b, c")));
}

TEST(PaperClusters, KeepASpikeOutOfTheComponents) {
  Planted planted = one_merged_class(14);
  planted.vectors(7, 9) = 1e4;
  planted.labels[8] = -1;
  const PaperPoints filtered = paper_points(planted.vectors, planted.labels, true);
  EXPECT_EQ(filtered.outliers, 1);
  EXPECT_EQ(filtered.labels[7], -1);
  EXPECT_LT(filtered.explained_variance[0], 0.7);
  EXPECT_GT(paper_points(planted.vectors, planted.labels, false).explained_variance[0], 0.99);
}

TEST(OtherMethods, TakeEmptyTinyAndConstantClasses) {
  Planted planted(4);
  planted.add(0, Matrix::Ones(30, 4));
  planted.add_blob(2, 1);
  const auto paper = cluster_like_paper(paper_points(planted.vectors, planted.labels, false), 3, 0).found;
  const auto mixed =
      find_mixtures(planted.vectors, mixture_points(planted.vectors, planted.labels, 3, {})).found;
  for (const Subclasses& found : {paper, mixed}) {
    EXPECT_EQ(found.classes[0].verdict, Verdict::no_evidence);
    EXPECT_EQ(found.classes[1].verdict, Verdict::too_few);
    EXPECT_EQ(found.classes[2].verdict, Verdict::too_few);
  }
}

Mixtures mixtures_of(const Planted& planted) {
  return find_mixtures(planted.vectors,
                       mixture_points(planted.vectors, planted.labels, planted.class_count, {}));
}

TEST(Mixtures, SplitOnlyTheMergedClass) {
  const Planted planted = one_merged_class(9);
  const Mixtures mixtures = mixtures_of(planted);
  EXPECT_TRUE(planted.is_recovered(mixtures.found, 0));
  EXPECT_EQ(mixtures.found.classes[1].verdict, Verdict::no_evidence);
  EXPECT_THAT(mixtures.memberships[400], testing::IsEmpty());
  with_threads(1, [&] { EXPECT_EQ(mixtures_of(planted).memberships, mixtures.memberships); });
}

TEST(Mixtures, GiveOverlappingGroupsTheirTruePosteriors) {
  constexpr float gap = 3.5;
  Planted planted(3);
  planted.add_blob(0, 1200);
  planted.add_blob(0, 800, {{0, gap}});
  const Mixtures mixtures = mixtures_of(planted);
  ASSERT_EQ(mixtures.found.classes[0].verdict, Verdict::unsure);
  double error = 0;
  for (int row = 0; row < 2000; ++row) {
    const std::vector<float>& shares = mixtures.memberships[row];
    ASSERT_NEAR(std::reduce(shares.begin(), shares.end()), 1, 1e-5);
    const double odds = 800.0 / 1200 * std::exp(gap * (planted.vectors(row, 0) - gap / 2));
    error += std::abs(shares.at(1) - odds / (1 + odds));
  }
  EXPECT_LT(error / 2000, 0.02);
}

TEST(Mixtures, JoinTheComponentsOfOneSkewedBlob) {
  for (int seed = 0; seed < 4; ++seed) {
    Planted planted(4, seed);
    planted.add(0, (0.5 * normal_matrix(1000, 4, planted.random)).array().exp());
    EXPECT_NE(mixtures_of(planted).found.classes[0].verdict, Verdict::splits);
  }
}

TEST(Mixtures, MeasureTheValleyOfTwoUnitGaussians) {
  const auto at = [](float place) {
    return Gaussian{0.5, RowVector::Constant(1, place), Matrix::Ones(1, 1)};
  };
  EXPECT_NEAR(ridge_depth(at(0), at(6)), 2 * std::exp(-4.5), 1e-3);
  EXPECT_NEAR(ridge_depth(at(0), at(1.9)), 1, 1e-4);  // One peak, up to a distance of 2.
}

TEST(Evening, UncoversGroupsThatLoudColumnsDrown) {
  Planted planted(60);
  std::map<int, float> shifts;
  for (int axis = 40; axis < 60; ++axis) shifts[axis] = 5;
  planted.add_blob(0, 150);
  planted.add_blob(0, 150, shifts);
  planted.vectors.leftCols(40) *= 15;
  EXPECT_NE(planted.search().classes[0].verdict, Verdict::splits);
  planted.vectors = with_even_columns(planted.vectors, planted.labels, 1);
  EXPECT_TRUE(planted.is_recovered(planted.search(), 0));
}

TEST(Evening, MakesNoGroupsOfOneBlobAboutZero) {
  int splits = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Planted planted(20, seed);
    const Matrix loadings = normal_matrix(1, 20, planted.random).array().exp();
    planted.add(0, product(normal_matrix(200, 1, planted.random), loadings) +
                       0.1 * normal_matrix(200, 20, planted.random));
    planted.vectors = with_even_columns(planted.vectors, planted.labels, 1);
    splits += planted.search().classes[0].verdict == Verdict::splits ? 1 : 0;
  }
  EXPECT_LE(splits, 4);  // The nominal 5% gives 2, and a signed square root over 20.
}

TEST(Layout, KeepsGroupsApartInTheUnitSquare) {
  Planted planted(20);
  for (int group = 0; group < 5; ++group) planted.add_blob(0, 20, {{group, 12}});
  const Matrix places = lay_out(planted.vectors, all_rows(100));
  EXPECT_GE(places.minCoeff(), -1e-5);
  EXPECT_LE(places.maxCoeff(), 1 + 1e-5);
  for (int row = 0; row < 100; ++row) {
    Vector distances = (places.rowwise() - places.row(row)).rowwise().norm();
    distances[row] = 2;
    EXPECT_EQ(planted.truth[std::ranges::min_element(distances) - distances.begin()], planted.truth[row]);
  }
  EXPECT_TRUE(lay_out(Matrix::Ones(15, 4), all_rows(15)).allFinite());
}

// The values are scikit-learn's adjusted_rand_score.
TEST(Agreement, IsTheAdjustedRandIndex) {
  EXPECT_NEAR(adjusted_rand_index(Rows{0, 0, 1, 2}, Rows{0, 0, 1, 1}), 0.5714, 1e-4);
  EXPECT_NEAR(adjusted_rand_index(Rows{0, 0, 1, 1}, Rows{0, 1, 0, 1}), -0.5, 1e-9);
  EXPECT_EQ(adjusted_rand_index(Rows{0, 0, 1, 1}, Rows{7, 7, -1, -1}), 1);
  EXPECT_EQ(adjusted_rand_index(Rows{0, 0, 1, 1}, Rows{-1, -1, -1, -1}), 0);
}

TEST(Treatment, UsesFishersExactTest) {
  // The lady tasting tea: 17 ways in 70 to get three or more of four cups, and 1 to get all.
  EXPECT_NEAR(chance_of_uneven_accuracy(std::vector<GroupScore>{{3, 4}, {1, 4}}), 2 * 17.0 / 70, 1e-9);
  EXPECT_NEAR(chance_of_uneven_accuracy(std::vector<GroupScore>{{4, 4}, {0, 4}}), 2.0 / 70, 1e-9);
  EXPECT_EQ(chance_of_uneven_accuracy(std::vector<GroupScore>{{50, 50}, {0, 0}}), 1);
}

TEST(Treatment, DoesNotTakeNoiseForADifference) {
  Planted planted(400);
  const Rows one = planted.add_blob(0, 12, {{0, 6}});
  const Rows alike = planted.add_blob(0, 12, {{0, 6}});
  const Rows unlike = planted.add_blob(0, 12, {{1, 6}});
  EXPECT_GT(explanation_likeness(planted.vectors, {one, alike}), 0.8);
  EXPECT_LT(explanation_likeness(planted.vectors, {one, alike, unlike}), 0.2);
}

}  // namespace
}  // namespace fieldmark
