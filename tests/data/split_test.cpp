#include "fieldmark/data/split.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fieldmark/base/random.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using enum Split;
using testing::ElementsAre;

void add(std::vector<Item>& items, const std::string& label, int count, Split split = none) {
  for (int added = 0; added < count; ++added)
    items.push_back({.path = std::to_string(items.size()), .label = label, .split = split});
}

std::set<std::string> paths_in(const std::vector<Item>& items, Split split, const std::string& label = "") {
  std::set<std::string> paths;
  for (const Item& item : items) {
    if (item.split == split && (label.empty() || item.label == label)) paths.insert(item.path);
  }
  return paths;
}

std::vector<Split> assigned(const std::vector<Split>& given, const std::vector<int>& individuals) {
  std::vector<Item> items;
  for (const Split split : given) add(items, "a", 1, split);
  assign_splits(items, individuals, 0);
  std::vector<Split> splits;
  std::ranges::transform(items, std::back_inserter(splits), &Item::split);
  return splits;
}

TEST(Splits, HoldsOutAQuarterOfEachClassAndLeavesTwoToTrainOn) {
  const std::map<int, int> held_out{{1, 0}, {2, 0}, {3, 1}, {4, 1}, {11, 3}, {100, 25}};
  std::vector<Item> items;
  for (const auto& [size, count] : held_out)
    add(items, std::to_string(size), size, size == 100 ? train : none);
  assign_splits(items, {}, 0);
  for (const auto& [size, count] : held_out) {
    EXPECT_EQ(paths_in(items, test, std::to_string(size)).size(), count);
    EXPECT_EQ(paths_in(items, train, std::to_string(size)).size(), size - count);
  }
}

TEST(Splits, KeepsWhatTheDataNames) {
  EXPECT_THAT(assigned({train, val, test, none, none, none}, {0, 1, 2, 3, 2, 1}),
              ElementsAre(train, val, test, train, test, val));
  EXPECT_THAT(assigned({train, val, none}, {}), ElementsAre(train, test, train));
  EXPECT_THAT(assigned({train, test, none}, {5, 5, -1}), ElementsAre(train, test, train));
}

TEST(Splits, DependsOnSeedAndContentButNotOnOrderOrNames) {
  std::vector<Item> items;
  add(items, "a", 40);
  for (Item& item : items) item.hash = item.path;
  const auto held_out = [](std::vector<Item> copy, std::uint64_t seed) {
    assign_splits(copy, {}, seed);
    for (Item& item : copy) item.path = item.hash;
    return paths_in(copy, test);
  };
  const auto before = held_out(items, 0);
  Random(1).shuffle(items);
  for (Item& item : items) item.path = "moved/" + item.path;
  EXPECT_EQ(held_out(items, 0), before);
  EXPECT_NE(held_out(items, 1), before);
}

TEST(Splits, IndividualsStayOnOneSideEvenAcrossClasses) {
  for (int seed = 0; seed < 30; ++seed) {
    Random random(seed);
    std::vector<Item> items;
    std::vector<int> individuals;
    for (int row = 0; row < 120; ++row) {
      individuals.push_back(random.below(24));
      add(items, std::to_string((individuals.back() + random.below(2)) % 4), 1);
    }
    assign_splits(items, individuals, seed);
    std::map<int, std::set<Split>> sides;
    std::map<std::string, std::set<int>> trained_on;
    for (std::size_t row = 0; row < items.size(); ++row) {
      sides[individuals[row]].insert(items[row].split);
      if (items[row].split == train) trained_on[items[row].label].insert(individuals[row]);
    }
    for (const auto& [individual, splits] : sides) EXPECT_EQ(splits.size(), 1);
    for (const char* label : {"0", "1", "2", "3"}) EXPECT_GE(trained_on[label].size(), 2);
    EXPECT_NEAR(paths_in(items, test).size(), 30, 15);  // Individuals come whole, five images each.
  }
}

TEST(Splits, RowsWithNoPathAreDrawnByTheirNumber) {
  std::vector<Item> items;
  items.reserve(40);
  for (int row = 0; row < 40; ++row) items.push_back({.label = "a", .source_row = row});
  assign_splits(items, {}, 0);
  EXPECT_EQ(std::ranges::count(items, test, &Item::split), 10);
  EXPECT_FALSE(std::ranges::is_sorted(items, std::greater(), &Item::split));
}

std::vector<Item> kept(int limit) {
  Dataset dataset;
  add(dataset.items, "large", 60, train);
  add(dataset.items, "small", 3, train);
  add(dataset.items, "large", 20, test);
  keep_per_class(dataset, limit, 0);
  return dataset.items;
}

TEST(KeepPerClass, KeepsOrderAndProportions) {
  const std::vector<Item> items = kept(20);
  EXPECT_EQ(paths_in(items, train, "large").size(), 15);
  EXPECT_EQ(paths_in(items, test, "large").size(), 5);
  EXPECT_EQ(paths_in(items, train, "small").size(), 3);
  EXPECT_TRUE(std::ranges::is_sorted(items, {}, [](const Item& item) { return std::stoi(item.path); }));
  EXPECT_EQ(paths_in(kept(2), test).size(), 1);
  EXPECT_THROW(kept(0), UsageError);
}

TEST(KeepPerClass, ALargerLimitKeepsAllThatASmallerOneDoes) {
  for (int limit = 1; limit < 82; ++limit) {
    for (const Split split : {train, test})
      EXPECT_TRUE(std::ranges::includes(paths_in(kept(limit + 1), split), paths_in(kept(limit), split)))
          << limit;
  }
}

}  // namespace
}  // namespace fieldmark
