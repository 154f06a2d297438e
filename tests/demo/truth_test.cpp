#include "fieldmark/demo/truth.hpp"

#include <map>
#include <regex>

#include "support/scratch.hpp"

namespace fieldmark {
namespace {

Json lexicon_file(const std::string& name) {
  return Json::parse(read_file(Path(FIELDMARK_SOURCE_DIR) / "lexicon" / name));
}

/// What a slot of the lexicon prints, worked out without the lexicon's own reader.
std::set<std::string> printed_phrases(const Json& slot) {
  const Json lists = lexicon_file("shared.json").at("lists");
  std::set<std::string> phrases;
  for (const std::string value : slot.at("values"))
    for (const std::string word : value.starts_with('@') ? lists.at(value.substr(1)) : Json::array({value})) {
      const std::string phrase = fmt::format(fmt::runtime(slot.value("phrase", "{}")), word);
      phrases.insert(std::regex_replace(phrase, std::regex("^a ([aeio])"), "an $1"));
    }
  return phrases;
}

TEST(Truth, UsesTheSlotsAndPhrasesOfTheLexicon) {
  const Json creature = lexicon_file("subjects/creature.json");
  std::vector<std::string> slots;
  std::map<std::string_view, std::set<std::string>> phrases;
  for (const Json& slot : creature.at("slots")) {
    slots.push_back(slot.at("name"));
    phrases[slot.at("name").get<std::string_view>()] = printed_phrases(slot);
  }
  EXPECT_THAT(creature_slots(), testing::ElementsAreArray(slots));
  for (const auto& traits : {colour_traits(), feature_traits()})
    for (const Trait trait : traits)
      EXPECT_THAT(phrases[words_of(trait).slot], testing::Contains(words_of(trait).text));
}

TEST(Truth, NamesBackdropsAsTheLexiconDoes) {
  const Json slot = lexicon_file("shared.json").at("groups").at("photo").at(0);
  for (int backdrop = 0; backdrop <= static_cast<int>(Backdrop::indoors); ++backdrop)
    EXPECT_THAT(printed_phrases(slot), testing::Contains(phrase_of(static_cast<Backdrop>(backdrop))));
}

TEST(Truth, TellsSharedTraitsFromThoseOfOneKind) {
  const DrawnClass drawn{"zib", {{Trait::red, Trait::horns}, {Trait::blue, Trait::horns}}, {Trait::horns}};
  const Json truth = truth_of({.per_class = 2}, {drawn});
  const Json& traits = truth.at("classes").at(0).at("traits");
  ASSERT_EQ(traits.size(), creature_slots().size());
  EXPECT_EQ(traits[0].dump(),
            R"({"slot":"body colour","text":"","acceptable":["a red body","a blue body"],"planted":false})");
  EXPECT_EQ(traits[1].dump(), R"({"slot":"body pattern","text":"","acceptable":[],"planted":false})");
  EXPECT_EQ(traits[2].dump(),
            R"({"slot":"head feature","text":"horns","acceptable":["horns"],"planted":true})");
  EXPECT_EQ(truth.at("images").at(1).dump(), R"({"path":"zib/1.jpg","label":"zib","kind":1})");
  EXPECT_EQ(truth.at("format"), 1);
}

}  // namespace
}  // namespace fieldmark
