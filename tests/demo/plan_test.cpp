#include <algorithm>

#include "fieldmark/demo/drawn_set.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Ge;
using testing::Le;
using testing::SizeIs;

bool ever_has(const DrawnClass& drawn, Trait trait) {
  return std::ranges::any_of(drawn.kinds, [&](const Kind& kind) { return kind.contains(trait); });
}

bool hides_kinds(const DrawnClass& drawn) { return drawn.kinds.size() > 1; }
bool is_tied(const DrawnClass& drawn) { return drawn.backdrop != Backdrop::meadow; }

/// The parameter is the number of classes.
class Plans : public testing::TestWithParam<int> {
 protected:
  static std::vector<std::vector<DrawnClass>> plans() {
    std::vector<std::vector<DrawnClass>> plans(GetParam() < 100 ? 50 : 1);
    std::uint64_t seed = 0;
    for (auto& plan : plans) plan = plan_set({.seed = seed++, .classes = GetParam()});
    return plans;
  }
};

INSTANTIATE_TEST_SUITE_P(Sizes, Plans, testing::Values(2, 3, 6, 13, 200, 1000));

TEST_P(Plans, HaveDistinctNamesAndKinds) {
  for (const auto& plan : plans()) {
    std::set<std::string> names;
    std::set<Kind> kinds;
    for (const DrawnClass& drawn : plan) {
      names.insert(drawn.name);
      kinds.insert(drawn.kinds.begin(), drawn.kinds.end());
    }
    EXPECT_THAT(names, AllOf(SizeIs(GetParam()), Each(testing::MatchesRegex("[a-z]+"))));
    EXPECT_THAT(kinds, SizeIs(GetParam() + 1));
  }
}

TEST_P(Plans, GiveEachKindAColourAndOneTraitASlot) {
  for (const auto& plan : plans())
    for (const DrawnClass& drawn : plan)
      for (const Kind& kind : drawn.kinds) {
        std::set<std::string_view> slots;
        for (const Trait trait : kind) slots.insert(words_of(trait).slot);
        EXPECT_THAT(slots, AllOf(SizeIs(kind.size()), testing::Contains("body colour")));
      }
}

TEST_P(Plans, PlantMarksThatAreTrueAndTelling) {
  for (const auto& plan : plans())
    for (const DrawnClass& drawn : plan) {
      EXPECT_THAT(drawn.planted, SizeIs(AllOf(Ge(2), Le(3))));
      for (const Trait trait : drawn.planted) {
        EXPECT_THAT(drawn.kinds, Each(testing::Contains(trait)));
        const auto lacking =
            std::ranges::count_if(plan, [&](const auto& other) { return !ever_has(other, trait); });
        EXPECT_GT(2 * lacking, GetParam() - 1);
      }
    }
}

TEST_P(Plans, LeaveColourAloneUnableToDecide) {
  for (const auto& plan : plans()) EXPECT_TRUE(ever_has(plan[1], colour_of(plan[0].kinds[0])));
}

TEST_P(Plans, HideKindsInOneClassAndTieAnother) {
  for (const auto& plan : plans()) {
    ASSERT_EQ(std::ranges::count_if(plan, hides_kinds), 1);
    EXPECT_EQ(std::ranges::count_if(plan, is_tied), 1);
    const DrawnClass& hiding = *std::ranges::find_if(plan, hides_kinds);
    EXPECT_FALSE(is_tied(hiding));
    EXPECT_NE(colour_of(hiding.kinds[0]), colour_of(hiding.kinds[1]));
  }
}

TEST(Plan, PlantsNothingThatIsSwitchedOff) {
  const auto plan = plan_set({.hidden_kinds = false, .tied_backdrop = false});
  EXPECT_TRUE(std::ranges::none_of(plan, hides_kinds));
  EXPECT_TRUE(std::ranges::none_of(plan, is_tied));
}

TEST(Plan, RefusesImpossibleSizes) {
  EXPECT_THAT([] { plan_set({.classes = 1}); }, fails_with("from 2 to 1000 classes, not 1"));
  EXPECT_THAT([] { plan_set({.classes = 1001}); }, fails_with("not 1001"));
  EXPECT_THAT([] { plan_set({.per_class = 1}); }, fails_with("2 or more images a class"));
}

}  // namespace
}  // namespace fieldmark
