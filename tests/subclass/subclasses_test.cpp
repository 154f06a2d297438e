#include "fieldmark/subclass/subclasses.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <limits>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/duplicates.hpp"
#include "subclass/planted.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAreArray;

Planted one_class_of_three_hides_two() {
  Planted set(20);
  set.add_blob(0, 60);
  set.add_blob(1, 40, {{0, 12}});
  set.add_blob(1, 25, {{1, 12}});
  set.add_blob(2, 60, {{2, 12}});
  return set;
}

// Of 20 sets with three single-blob classes each, how many get any split.
int false_alarms(const std::function<void(std::span<float>, Random&)>& draw_row) {
  int alarms = 0;
  for (int seed = 0; seed < 20; ++seed) {
    Planted set(2 + seed, seed);
    for (int label = 0; label < 3; ++label) {
      Matrix rows(30 << label, set.vectors.cols());
      for (auto row : rows.rowwise()) draw_row(std::span(row.data(), row.size()), set.random);
      set.add(label, rows);
    }
    alarms +=
        std::ranges::count(set.search().classes, Verdict::splits, &ClassSubclasses::verdict) > 0 ? 1 : 0;
  }
  return alarms;
}

int false_alarms_with_entries(const std::function<double(Random&)>& draw) {
  return false_alarms([&](std::span<float> row, Random& random) {
    for (std::size_t axis = 0; axis < row.size(); ++axis)
      row[axis] = static_cast<float>(draw(random) / std::sqrt(axis + 1));
  });
}

TEST(Subclasses, SplitsOnlyTheClassThatHidesTwoKinds) {
  const Planted set = one_class_of_three_hides_two();
  const Subclasses found = set.search();
  EXPECT_TRUE(set.is_recovered(found, 1));
  EXPECT_EQ(found.classes[1].rank, 1);
  EXPECT_GT(found.classes[1].strength, 0.9);
  EXPECT_LT(found.classes[1].p_value, 0.05);
  EXPECT_EQ(found.rows[60].subclass, 0) << "the larger group comes first";
  EXPECT_EQ(found.rows[0].subclass, -1);
  EXPECT_TRUE(found.classes[0].subclasses.empty() && found.classes[2].subclasses.empty());
  EXPECT_TRUE(found.factor.empty());
}

TEST(Subclasses, SingleBlobsRarelySplit) {
  constexpr int allowed = 2;
  EXPECT_LE(false_alarms_with_entries([](Random& random) { return random.normal(); }), allowed);
  EXPECT_LE(false_alarms_with_entries([](Random& random) { return random.uniform(); }), allowed);
  EXPECT_LE(false_alarms_with_entries([](Random& random) { return std::exp(random.normal()); }), allowed);
  EXPECT_LE(false_alarms_with_entries([](Random& random) {
              return random.normal() / std::hypot(random.normal(), random.normal());
            }),
            allowed);
}

TEST(Subclasses, ArcsRarelySplit) {
  const auto on_arc = [](std::span<float> row, Random& random) {
    for (float& value : row) value = static_cast<float>(0.03 * random.normal());
    const auto angle = static_cast<float>(random.uniform(0, 3));
    row[0] += std::cos(angle);
    row[1] += std::sin(angle);
  };
  EXPECT_LE(false_alarms(on_arc), 2);
}

TEST(Subclasses, FindsGroupsFarApartInAnyDimension) {
  for (const int dimensions : {1, 2, 10, 200}) {
    Planted set(dimensions);
    for (const float shift : {0.0F, 30.0F, 60.0F}) set.add_blob(0, 30, {{0, shift}});
    EXPECT_TRUE(set.is_recovered(set.search(), 0)) << dimensions << " dimensions";
  }
}

TEST(Subclasses, FindsRareGroups) {
  for (const auto& [common, rare] : {std::pair(62, 8), std::pair(4950, 50)}) {
    Planted set(20);
    set.add_blob(0, common);
    set.add_blob(0, rare, {{0, 14}});
    const Subclasses found = set.search();
    EXPECT_TRUE(set.is_recovered(found, 0)) << rare << " among " << common;
    EXPECT_LE(found.classes[0].smallest_visible, rare);
  }
}

TEST(Subclasses, OffersOverlappingGroups) {
  Planted set(8);
  set.add_blob(0, 400);
  set.add_blob(0, 400, {{0, 3.3F}});
  const ClassSubclasses found = set.search().classes[0];
  ASSERT_THAT(found.verdict, testing::AnyOf(Verdict::unsure, Verdict::splits));
  const Rows& side = found.tree[found.tree[0].children[0]].rows;
  const auto from_first = std::ranges::count_if(side, [](int row) { return row < 400; });
  EXPECT_GT(std::abs(2 * from_first - std::ssize(side)), 300);
}

TEST(Subclasses, ChildrenShareOutTheirParent) {
  Planted set(12);
  for (int group = 0; group < 6; ++group) set.add_blob(0, 25 + 5 * group, {{group, 12}});
  const Subclasses found = set.search();
  EXPECT_TRUE(set.is_recovered(found, 0));
  const std::vector<Group>& tree = found.classes[0].tree;
  for (const Group& group : tree) {
    Rows rows;
    for (const int child : group.children)
      rows.insert(rows.end(), tree[child].rows.begin(), tree[child].rows.end());
    EXPECT_THAT(group.children.empty() ? group.rows : rows, UnorderedElementsAreArray(group.rows));
    EXPECT_GE(group.p_value, group.parent < 0 ? 0 : tree[group.parent].p_value);
  }
}

TEST(Subclasses, TellsARecurringFactorFromAVariety) {
  Planted set(40);
  for (int label = 0; label < 3; ++label) {
    set.add_blob(label, 50, {{label, 20}});
    set.add_blob(label, 30, {{label, 20}, {10, 14}});
  }
  set.add_blob(3, 40, {{3, 20}});
  set.add_blob(3, 40, {{3, 20}, {11, 14}});
  const Subclasses found = set.search();
  ASSERT_EQ(found.factor.size(), 2);
  EXPECT_THAT(found.factor[1].classes, ElementsAre(0, 1, 2));
  EXPECT_EQ(found.factor[1].rows.size(), 90);
  EXPECT_EQ(found.rows[50].factor_level, 1);
  ASSERT_TRUE(set.is_recovered(found, 0) && set.is_recovered(found, 3));
  EXPECT_FALSE(found.classes[0].subclasses[0].peculiar);
  EXPECT_TRUE(found.classes[3].subclasses[0].peculiar);
}

TEST(Subclasses, CountsABurstOnce) {
  Planted set(20);
  set.add_blob(0, 60);
  set.add_copies(0, 0, 11, 0.1F);
  const Subclasses found = set.search(find_individuals(set.vectors));
  EXPECT_NE(found.classes[0].verdict, Verdict::splits);
  EXPECT_EQ(found.classes[0].individuals, 60);
  EXPECT_EQ(found.classes[0].tree[0].rows.size(), 71);
}

TEST(Subclasses, MarksAnOutlier) {
  Planted set = one_class_of_three_hides_two();
  set.vectors(3, 5) = 15;
  const Subclasses found = set.search();
  EXPECT_EQ(found.rows[3].role, Role::outlying);
  EXPECT_EQ(found.classes[0].tree[0].rows.back(), 3);
}

TEST(Subclasses, IgnoresScaleAndOffset) {
  Planted set = one_class_of_three_hides_two();
  set.vectors = (set.vectors.array() + 100) * 1e-4F;
  EXPECT_TRUE(set.is_recovered(set.search(), 1));
}

TEST(Subclasses, IsTheSameOnAnyNumberOfThreads) {
  Planted set = one_class_of_three_hides_two();
  set.add_blob(2, 700, {{3, 5}});
  const Subclasses many = set.search();
  Subclasses one;
  with_threads(1, [&] { one = set.search(); });
  for (int label = 0; label < set.class_count; ++label) {
    EXPECT_EQ(one.classes[label].p_value, many.classes[label].p_value);
    EXPECT_EQ(one.classes[label].tree.back().rows, many.classes[label].tree.back().rows);
  }
}

TEST(Subclasses, CopesWithEmptyTinyAndConstantClasses) {
  Planted set(5);
  set.add_blob(1, 11);
  set.add(2, Matrix::Ones(40, 5));
  set.add_blob(-1, 3);
  const Subclasses found = set.search();
  EXPECT_TRUE(found.classes[0].tree.empty());
  EXPECT_EQ(name_of(found.classes[1].verdict), "too_few");
  EXPECT_EQ(name_of(found.classes[2].verdict), "no_evidence");
  EXPECT_TRUE(Planted(5).search().classes.empty());
}

TEST(Subclasses, RejectsBadInput) {
  Planted set = one_class_of_three_hides_two();
  EXPECT_THROW((void)set.search({1, 2}), Error);
  EXPECT_THROW(find_subclasses(set.vectors, set.labels, 2, {}), Error);
  set.vectors(7, 0) = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT([&] { (void)set.search(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("vector 8")));
}

}  // namespace
}  // namespace fieldmark
