#include "fieldmark/marks/search.hpp"

#include <gmock/gmock.h>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "marks/world.hpp"

namespace fieldmark {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

std::vector<std::string> texts(const MarkedClass& marked) {
  std::vector<std::string> texts(marked.marks.size());
  std::ranges::transform(marked.marks, texts.begin(), &Mark::text);
  return texts;
}

class Search : public testing::Test {
 protected:
  FoundMarks find(const SearchOptions& options = {}) {
    return find_marks(world.vectors, world.examples(), world.vocabulary(slots, context), world.senses(),
                      options);
  }

  void show_three_kinds(int first, int second, int third) {
    world.show(0, first, "beast furry horns hooves");
    world.show(1, second, "beast scaly horns claws");
    world.show(2, third, "beast feathered antlers flippers");
  }

  void expect_three_kinds(const Classifier& found) const {
    EXPECT_THAT(texts(found[0]), testing::IsSupersetOf({"furry", "hooves"}));
    EXPECT_THAT(texts(found[0]), testing::IsSubsetOf({"furry", "horns", "hooves"}));
    EXPECT_THAT(texts(found[1]), testing::IsSubsetOf({"scaly", "horns", "claws"}));
    EXPECT_THAT(texts(found[2]), testing::IsSubsetOf({"feathered", "antlers", "flippers"}));
    EXPECT_EQ(winners(class_scores(found, world.vectors)), world.labels);
  }

  World world;
  std::vector<Slot> slots{slot_with("coat", {"furry", "scaly", "feathered", "bald"}),
                          slot_with("head", {"horns", "antlers", "tusks", "crest"}),
                          slot_with("feet", {"hooves", "claws", "flippers", "paws"}),
                          slot_with("tail", {"bushy", "barbed", "curly", "stubby"})};
  std::vector<Slot> context;
};

TEST_F(Search, FindsPlantedMarksAndNoFiller) {
  show_three_kinds(30, 30, 30);
  const Classifier found = find().classifier;
  expect_three_kinds(found);
  for (const Mark& mark : found[2].marks) {
    EXPECT_GT(mark.weight, 0);
    EXPECT_THAT(mark.prompt, testing::EndsWith(mark.text));
    EXPECT_TRUE(mark.vector.isApprox(world.words(mark.prompt).normalized()));
    EXPECT_GT(mark.support, 0.9);
    EXPECT_LT(mark.support_elsewhere, 0.1);
    EXPECT_EQ(mark.stability, 1);
  }
}

TEST_F(Search, CopesWithFiveImagesBesideSixHundred) {
  show_three_kinds(5, 600, 5);
  expect_three_kinds(find().classifier);
}

TEST_F(Search, KeepsToTheLimitOnMarks) {
  show_three_kinds(20, 20, 20);
  for (const MarkedClass& marked : find({.marks = 1}).classifier) EXPECT_EQ(marked.marks.size(), 1);
}

TEST_F(Search, RefusesAPhraseThatSeparatesButIsFalse) {
  // A trace of "scaly" tells the classes apart perfectly, but both are plainly furry.
  world.show(0, 30, "beast furry furry furry scaly");
  world.show(1, 30, "beast furry furry furry");
  EXPECT_THAT(texts(find().classifier[0]), Not(Contains("scaly")));
}

TEST_F(Search, GivesNoMarksWhereClassesDoNotDiffer) {
  for (int label = 0; label < 4; ++label) world.show(label, 40, "beast furry horns");
  for (const MarkedClass& marked : find().classifier) EXPECT_THAT(texts(marked), IsEmpty());
}

TEST_F(Search, NamesAnAbsenceOnlyWhereItSetsAClassApart) {
  slots = {{.name = "pattern", .values = {"spots", "stripes"}, .rivals = {"plainness"}, .absence = true},
           {.name = "size", .values = {"bulk"}, .rivals = {"normality"}}};
  world.show(0, 30, "beast spots normality");
  world.show(1, 30, "beast plainness normality");
  EXPECT_THAT(texts(find().classifier[1]), ElementsAre("plainness"));
}

TEST_F(Search, GrowsAQualifierWhereThePlainPhraseCannotTellTwoClassesApart) {
  slots = {
      {.name = "colour", .phrase = "{} fur", .values = {"blue", "red", "green", "white"}, .colour = true}};
  world.show(0, 30, "beast fur blue blue dark dark");
  world.show(1, 30, "beast fur blue blue pale pale");

  const FoundMarks found = find();
  EXPECT_THAT(texts(found.classifier[0]), ElementsAre("dark blue fur"));
  EXPECT_THAT(texts(found.classifier[1]), ElementsAre("pale blue fur"));

  EXPECT_LT(found.history.back().loss, found.history.front().loss / 2);
}

TEST_F(Search, JoinsTwoColoursAndStaysWithinItsBudget) {
  slots = {
      {.name = "colour", .phrase = "{} fur", .values = {"black", "white", "red", "green"}, .colour = true}};
  world.show(0, 30, "beast fur black black white white");
  world.show(1, 30, "beast fur black black");
  world.show(2, 30, "beast fur white white");
  EXPECT_THAT(texts(find().classifier[0]), ElementsAre("black and white fur"));
  world.encoded = 0;
  EXPECT_EQ(find({.budget = 0}).history.size(), 1);
  EXPECT_EQ(world.encoded, 4);
}

TEST_F(Search, BelievesAPartsOwnPatchesOverTheWholeImage) {
  const std::vector<std::string> colours{"yellow", "green", "grey", "blue"};
  slots.clear();
  for (const std::string part : {"head", "wings", "eyes"})
    slots.push_back({.name = part, .phrase = "{} " + part, .values = colours, .part = part});
  // As a whole the first class is mostly yellow; in its patches only the head is, and it spills on to the
  // eyes.
  world.show(0, 20, "beast yellow yellow yellow green green");
  world.show(1, 20, "beast grey grey");
  Senses senses = world.senses();
  senses.regions = [&](std::span<const int> rows) {
    std::vector<Matrix> regions;
    for (const int row : rows) {
      const bool first = world.labels[row] == 0;
      Matrix& cells = regions.emplace_back(49, World::width);
      for (auto cell : cells.rowwise()) cell = world.image("background", 0.02F);
      for (const int cell : {8, 9, 15, 16})
        cells.row(cell) = world.image(first ? "beast head yellow" : "beast head grey", 0.02F);
      for (const int cell : {32, 33, 39, 40})
        cells.row(cell) = world.image(first ? "beast wings green" : "beast wings grey", 0.02F);
      cells.row(1) = world.image(first ? "beast eyes yellow" : "beast eyes grey", 0.02F);
    }
    return regions;
  };
  Vocabulary vocabulary = world.vocabulary(slots);
  vocabulary.small_parts = {"eyes"};
  EXPECT_THAT(texts(find_marks(world.vectors, world.examples(), vocabulary, senses, {}).classifier[0]),
              UnorderedElementsAre("yellow head", "green wings"));
}

TEST_F(Search, FlagsAClassThatItsBackdropGivesAway) {
  context = {{.name = "backdrop",
              .kind = MarkKind::context,
              .prompt = "{subject} {}",
              .values = {"grass", "sky", "snow"}}};
  world.show(0, 25, "beast furry snow");
  for (const int label : {1, 2, 3}) world.show(label, 25, "beast furry grass");
  const FoundMarks found = find();
  ASSERT_EQ(found.context.size(), 1);
  EXPECT_EQ(found.context[0].label, 0);
  EXPECT_EQ(found.context[0].text, "snow");
  EXPECT_EQ(found.context[0].text_elsewhere, "grass");
  EXPECT_THAT(take(world.labels, found.context[0].examples), testing::Each(0));
  ASSERT_THAT(texts(found.classifier[0]), ElementsAre("snow"));
  EXPECT_EQ(found.classifier[0].marks[0].kind, MarkKind::context);
}

TEST_F(Search, JudgesTheBackdropOnThePatchesAroundTheSubject) {
  context = {{.name = "backdrop",
              .kind = MarkKind::context,
              .prompt = "{subject} {}",
              .values = {"grass", "sky", "snow"}}};
  // Feathers put the sky into the whole image's vector, though the class stands on grass like the others.
  world.show(0, 40, "beast feathered sky");
  for (const int label : {1, 2, 3}) world.show(label, 40, "beast furry grass");
  Senses senses = world.senses();
  senses.regions = [&](std::span<const int> rows) {
    std::vector<Matrix> regions(rows.size(), Matrix(9, World::width));
    for (std::size_t index = 0; index < rows.size(); ++index) {
      for (auto cell : regions[index].rowwise())
        cell = world.image(world.labels[rows[index]] == 3 ? "background snow" : "background grass");
      regions[index].row(4) = world.vectors.row(rows[index]);
    }
    return regions;
  };
  const auto found =
      find_marks(world.vectors, world.examples(), world.vocabulary(slots, context), senses, {}).context;
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].text, "snow");
  EXPECT_THAT(take(world.labels, found[0].examples), testing::Each(3));
}

TEST_F(Search, DoesNotFlagContextThatOnlySeparatesOrIsShared) {
  context = {{.name = "backdrop",
              .kind = MarkKind::context,
              .prompt = "{subject} {}",
              .values = {"grass", "sky", "snow"}}};
  world.show(0, 25, "beast furry grass grass grass snow");
  world.show(1, 25, "beast scaly grass grass grass");
  for (const int label : {2, 3}) {
    world.show(label, 15, "beast bald grass");
    world.show(label, 10, "beast bald sky");
  }
  EXPECT_THAT(find().context, IsEmpty());
}

TEST_F(Search, IsTheSameOnAnyNumberOfThreads) {
  show_three_kinds(20, 20, 20);
  Matrix alone;
  with_threads(1, [&] { alone = class_scores(find().classifier, world.vectors); });
  EXPECT_TRUE(alone == class_scores(find().classifier, world.vectors));
}

TEST_F(Search, AsksASubjectsOwnContextOfItsClassesAlone) {
  slots.push_back({.name = "grouping", .kind = MarkKind::context, .values = {"heaped", "alone"}});
  world.show(0, 30, "beast heaped");
  world.show(1, 30, "beast alone");
  world.show(2, 30, "box heaped");
  Vocabulary vocabulary = world.vocabulary(slots);
  vocabulary.subjects.push_back({.name = "a box", .slots = {slots[1]}});
  vocabulary.subject_of_class[2] = 1;
  const auto findings = audit_context({world.examples(), world.vectors}, vocabulary, world.senses());
  ASSERT_EQ(findings.size(), 2);
  for (const ContextFinding& finding : findings) {
    EXPECT_EQ(finding.text, finding.label == 0 ? "heaped" : "alone");
    EXPECT_EQ(finding.share_elsewhere, 0);
  }
}

}  // namespace
}  // namespace fieldmark
