#include "fieldmark/marks/lexicon.hpp"

#include <set>

#include "fieldmark/marks/lexicon_files.hpp"
#include "fieldmark/marks/recognition.hpp"
#include "marks/world.hpp"
#include "support/scratch.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;

std::vector<std::string> prompts_of(const Subject& subject) {
  std::vector<std::string> prompts;
  for (const Slot& slot : subject.slots) {
    for (const auto& value : slot.values) prompts.push_back(slot.prompt_for(subject.name, value));
    for (const auto& rival : slot.rivals) prompts.push_back(slot.prompt_for_rival(subject.name, rival));
  }
  return prompts;
}

TEST(Lexicon, EveryPromptIsReadableAndEveryValueOccursOnce) {
  Lexicon lexicon = parse_lexicon(lexicon_files());
  EXPECT_GE(lexicon.subjects.size(), 30);
  lexicon.subjects.push_back(lexicon.general);
  lexicon.subjects.push_back({.name = "a thing", .slots = lexicon.context});
  std::set<std::string> seen;
  std::string all = " ";
  for (const Subject& subject : lexicon.subjects) {
    for (const std::string& prompt : prompts_of(subject)) all += prompt + " \n ";
    for (const Slot& slot : subject.slots) {
      for (const auto& value : slot.values)
        EXPECT_TRUE(seen.insert(slot.prompt_for(subject.name, value)).second) << value;
    }
  }
  // The encoder cannot read negations, and its tokenizer fuses hyphenated words.
  for (const char* fault :
       {" no ", " not ", " without ", "less ", "-", "{", "  ", " a a", " a e", " a i", " a o", " an b"}) {
    const auto found = all.find(fault);
    EXPECT_EQ(found, std::string::npos) << all.substr(found - 30, 60);
  }
}

TEST(Lexicon, FindsTheSubjectThatAUserNames) {
  const Lexicon lexicon = parse_lexicon(lexicon_files());
  const auto first_slot = [&](const char* words) { return lexicon.subject_called(words).slots.front().name; };
  for (const char* bird : {"a bird", "Birds", "a small wading bird", "the owl", "a bird of prey"})
    EXPECT_EQ(first_slot(bird), "plumage colour") << bird;
  EXPECT_EQ(first_slot("the leaf of a bean"), "leaf colour");
  EXPECT_THAT(lexicon.subject_called("a bird feeder").looks_like, testing::IsEmpty());
  EXPECT_EQ(lexicon.subject_called("owl").name, "an owl");
  EXPECT_EQ(lexicon.subject_called("birds").name, "birds");
}

TEST(Lexicon, ABadFileIsNamed) {
  EmbeddedFiles files = lexicon_files();
  files["new.json"] =
      R"({"subject": "a thing", "looks_like": ["a thing"], "slots": [{"name": "x", "values": ["@absent"]}]})";
  EXPECT_THAT([&] { parse_lexicon(files); }, fails_with("new.json"));
}

TEST(UserPhrases, AreKeptAsWrittenAndGiveAwayTheirPart) {
  const auto slots = slots_from({{"a red upper tail", "tail"},
                                 {"a {subject} {}", ""},
                                 {"a  blue upper tail", "tail"},
                                 {"a red upper tail", "tail"},
                                 {"shy", ""}},
                                true);
  EXPECT_THAT(prompts_of({.name = "a {}", .slots = slots}),
              ElementsAre("a {} with a red upper tail", "a {} with a  blue upper tail",
                          "a {} with a {subject} {}", "a {} with shy"));
  EXPECT_EQ(slots[0].part, "upper tail");
  EXPECT_EQ(slots_from({{"spots on it", "x"}, {"stripes on it", "x"}}, true)[0].part, "");
  EXPECT_THAT(prompts_of({.name = "a bird", .slots = slots_from({{"red", "x"}, {"blue", "x"}}, false)}),
              ElementsAre("red", "blue"));
}

TEST(Recognition, ClassesShareASubjectUnlessAnotherFitsClearlyBetter) {
  Lexicon lexicon{.general = {.name = "an object"}};
  for (int index = 0; index < 30; ++index)
    lexicon.subjects.push_back(
        {.name = fmt::format("kind{}", index), .looks_like = {fmt::format("kind{}", index)}});
  World world;
  world.show(0, 20, "kind1 kind1 kind1");
  world.show(1, 20, "kind1 kind1 kind1 kind2 kind2 kind2");
  world.show(2, 20, "kind3 kind3");
  world.show(3, 20, "kind4 kind5 kind6 kind7 kind8 kind9 kind10 kind11 kind12 kind13");
  const Vocabulary vocabulary =
      recognise_subjects(world.vectors, world.examples(), lexicon, world.senses().phrases);
  std::vector<std::string> names;
  for (const Subject& subject : take(vocabulary.subjects, vocabulary.subject_of_class))
    names.push_back(subject.name);
  EXPECT_THAT(names, ElementsAre("kind1", "kind1", "kind3", "an object"));
}

}  // namespace
}  // namespace fieldmark
