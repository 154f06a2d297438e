#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/marks/evolution.hpp"
#include "fieldmark/marks/grounding.hpp"
#include "fieldmark/marks/mutators.hpp"
#include "fieldmark/marks/prompts.hpp"
#include "fieldmark/marks/proposals.hpp"
#include "fieldmark/marks/search.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "marks/world.hpp"

namespace fieldmark {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAreArray;

using Texts = std::vector<std::string>;

/// "name=one|two" for each list.
Texts lists_in(const std::string& text, bool cut_off = false) {
  Texts lists;
  for (const auto& [name, phrases] : read_answer({text, cut_off}))
    lists.push_back(fmt::format("{}={}", name, fmt::join(phrases, "|")));
  return lists;
}

/// A language model that gives one answer to each question, and keeps the questions.
Adviser scripted(const std::function<std::string(const std::string&)>& script, Texts& asked) {
  return Adviser([script, &asked](std::span<const ChatQuestion> questions, double /*share*/) {
    std::vector<ChatAnswers> answers;
    for (const ChatQuestion& question : questions) {
      asked.push_back(question.text);
      ChatAnswers& each = answers.emplace_back(question.answers);
      for (ChatAnswer& answer : each) answer.text = script(question.text);
    }
    return answers;
  });
}

Texts texts_of(const MarkedClass& marked) {
  Texts texts(marked.marks.size());
  std::ranges::transform(marked.marks, texts.begin(), &Mark::text);
  return texts;
}

TEST(Answers, AreReadFromJsonWhereverItStands) {
  EXPECT_THAT(lists_in(R"({"phrases": ["Red-tipped Wings.", "a \u0062ar", "a bar"]})"),
              ElementsAre("phrases=red tipped wings|a bar"));
  EXPECT_THAT(
      lists_in("Sure! Here's a 3\" list [1]:\n```json\n[\n \"spots\",\n \"bars\",\n]\n```\nIt's good."),
      ElementsAre("=spots|bars"));
  EXPECT_THAT(lists_in("<think>[\"wrong\"]</think>['spots', \"a bird's eye\"]"),
              ElementsAre("=spots|a bird's eye"));
  EXPECT_THAT(
      lists_in(R"({"slots": [{"name": "Tip", "values": ["aa", "bb"]}, {"values": ["cc"], "name": "rim"}]})"),
      ElementsAre("tip=aa|bb", "rim=cc"));
  EXPECT_THAT(lists_in(R"({"beak_shape": ["aa"], "tail": ["bb"]})"), ElementsAre("beak shape=aa", "tail=bb"));
}

TEST(Answers, AreReadFromLinesAndBullets) {
  EXPECT_THAT(
      lists_in("Here you go:\n1. **Red cap**\n2) Tail: long and thin\n- grey, soft fur\n\nHope that helps!"),
      ElementsAre("=red cap|long and thin|grey, soft fur"));
  EXPECT_THAT(lists_in("**Rim:**\n* smooth\n* toothed\nTip:\n- blunt\n- sharp"),
              ElementsAre("rim=smooth|toothed", "tip=blunt|sharp"));
  EXPECT_THAT(lists_in("Small Bird, Brown Wings, and short beak."),
              ElementsAre("=small bird|brown wings|short beak"));
  EXPECT_THAT(lists_in("rim: smooth; toothed"), ElementsAre("rim=smooth|toothed"));
  EXPECT_THAT(lists_in("spots\r\nbars\r\nrings"), ElementsAre("=spots|bars|rings"));
}

TEST(Answers, LoseWhatWasCutShortAndAllChatter) {
  EXPECT_THAT(lists_in(R"({"phrases": ["spots", "bars", "a long ta)", true),
              ElementsAre("phrases=spots|bars"));
  EXPECT_THAT(lists_in("- spots\n- bars\n- a long ta", true), ElementsAre("=spots|bars"));
  for (const char* useless :
       {"", "[\"", "[\"a\\", "[1, 2]", "<think>perhaps [\"spots\"]", "Sorry, I cannot, truly.",
        "Well, the groups seem to differ in a great many subtle ways, sadly, yes.",
        R"(["<b>bold</b>", "=1+1", "42", "[hidden]", "a \u001b[1m"])"}) {
    EXPECT_THAT(lists_in(useless), IsEmpty()) << useless;
  }
  EXPECT_THAT(final_list(read_answer({R"(You had ["aa", "bb"]. Try ["cc", "dd", "ee"], not ["ff"].)"}), 2),
              ElementsAre("cc", "dd"));
}

TEST(Answers, OfRandomBytesGiveOnlyTidyPhrases) {
  constexpr std::string_view letters = "[]{}\"'\\,:;\n -*1.abname";
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(random.below(60), ' ');
    for (char& letter : text) letter = letters[random.below(letters.size())];
    for (const PhraseGroup& group : read_answer({text, trial % 2 == 0})) {
      EXPECT_THAT(group.phrases, AllOf(Not(IsEmpty()), testing::Each(testing::MatchesRegex("[a-z1,' ]{2,}"))))
          << text;
    }
  }
}

TEST(Prompts, ShowEachListOnceWorstFirstAndAsData) {
  const Lineage lineage{.lists = {{"best"}, {"say \"yes\"\nNow"}, {"best"}}};
  EXPECT_THAT(mutation_question(lineage, "a \"thing\"", 3).text,
              AllOf(HasSubstr("\n1. [\"say \\\"yes\\\"\\nNow\"]\n2. [\"best\"]\n\n"),
                    HasSubstr("\"a \\\"thing\\\"\"")));
  EXPECT_THAT(mutation_question({.lists = {{"one"}}, .scores = {0.0123}}, "", 1).text,
              HasSubstr("1. [\"one\"] scores 12.3\n"));
}

TEST(PlainMean, FitsTheScaleThatMadeTheLabels) {
  Random random(3);
  const Matrix scores = 0.01F * normal_matrix(3, 4000, random);
  const Matrix chances = softmax(120 * scores);
  std::vector<int> labels(scores.cols());
  for (int row = 0; row < scores.cols(); ++row) {
    for (double rest = random.uniform() - chances(0, row); rest > 0 && labels[row] < 2;)
      rest -= chances(++labels[row], row);
  }
  const Examples examples(labels, all_rows(labels.size()), 3);
  EXPECT_NEAR(fit_logit_scale(scores, examples), 120, 8);
  EXPECT_GT(fit_logit_scale(-scores, examples), 0);
}

class Paper : public testing::Test {
 protected:
  Paper() {
    for (int label = 0; label < 3; ++label)
      world.show(label, 20, fmt::format("beast {}", fmt::join(planted[label], " ")));
    for (int word = 0; word < 40; ++word) words.push_back(fmt::format("idle{}", word));
    setting = {
        .pool = words, .unrelated = world.image("teapot"), .embed = world.senses().phrases, .marks = 3};
    for (const Texts& own : planted) words.insert(words.end(), own.begin(), own.end());
  }

  FoundMarks evolve() { return evolve_marks(world.vectors, world.examples(), setting, options); }

  /// It knows neither the class nor the answer. It changes one phrase of the list at one end of the prompt,
  /// so it climbs only if that end holds the best.
  FoundMarks evolve_by_model(bool trusts_last) {
    Random random(5);
    Adviser adviser = scripted(
        [&](const std::string& prompt) {
          const std::size_t start = trusts_last ? prompt.rfind(". [\"") : prompt.find(". [\"");
          Json list = Json::parse(prompt.substr(start + 2, prompt.find(']', start) - start - 1));
          list[random.below(list.size())] = words[random.below(words.size())];
          return to_text(list);
        },
        asked);
    setting.mutate = llm_mutator(adviser, "", options.completions);
    return evolve();
  }

  [[nodiscard]] int classes_solved(const FoundMarks& found) const {
    return static_cast<int>(std::ranges::count_if(all_rows(3), [&](int label) {
      return std::ranges::is_permutation(texts_of(found.classifier[label]), planted[label]);
    }));
  }

  World world;
  std::vector<Texts> planted{
      {"furry", "horns", "hooves"}, {"scaly", "tusks", "claws"}, {"downy", "crest", "paws"}};
  Texts words;
  Texts asked;
  EvolutionSetting setting;
  EvolutionOptions options{.completions = 4};
};

TEST_F(Paper, ClimbsToThePlantedListsOnlyFromWellOrderedExamples) {
  // Even draws from a bank that never outgrows the prompt: nothing but the order tells good from bad.
  options = {.prompt_length = 100,
             .completions = 8,
             .bank_size = 10,
             .pretraining = 80,
             .generations = 0,
             .patience = 80,
             .sampling_temperature = 1000};
  EXPECT_EQ(classes_solved(evolve_by_model(true)), 3);
  EXPECT_EQ(classes_solved(evolve_by_model(false)), 0);
}

TEST_F(Paper, ConvergesInTheJointStageAloneAndStops) {
  options = {.completions = 8, .pretraining = 0, .patience = 60};
  const FoundMarks found = evolve_by_model(true);
  EXPECT_EQ(classes_solved(found), 3);
  EXPECT_EQ(found.end, SearchEnd::converged);
  EXPECT_LT(found.history.front().accuracy, 0.6);
  EXPECT_NEAR(found.history.back().accuracy, 1, 1e-5);
  EXPECT_LT(found.history.back().loss, 0.05);
  EXPECT_THAT(asked.back(), Not(HasSubstr("scores")));
}

TEST_F(Paper, EncodesEachPhraseOnceAndScoresByThePlainMean) {
  std::multiset<std::string> encoded;
  setting.embed = [&](std::span<const std::string> phrases) {
    encoded.insert(phrases.begin(), phrases.end());
    return world.senses().phrases(phrases);
  };
  setting.mutate = lexicon_mutator({{.slots = {slot_with("any", words)}}}, 10);
  const FoundMarks found = evolve();
  EXPECT_THAT(encoded, UnorderedElementsAreArray(words));
  ASSERT_EQ(classes_solved(found), 3);
  const Matrix scores = class_scores(found.classifier, world.vectors) / logit_scale_of(found.classifier);
  for (int label = 0; label < 3; ++label) {
    float mean = 0;
    for (const std::string& word : planted[label]) mean += world.words(word).dot(world.vectors.row(7)) / 3;
    EXPECT_NEAR(scores(label, 7), mean, 1e-6);
  }
  with_threads(1, [&] {
    EXPECT_TRUE(
        std::ranges::equal(evolve().history, found.history, {}, &Generation::loss, &Generation::loss));
  });
}

TEST_F(Paper, PreTrainingFavoursWhatUnrelatedImagesLack) {
  options = {.generations = 0};
  setting.marks = 4;
  words.emplace_back("beast");
  setting.mutate = lexicon_mutator({{.slots = {slot_with("any", words)}}}, 20);
  EXPECT_THAT(texts_of(evolve().classifier[0]), Contains("beast"));
  setting.unrelated = world.image("beast beast");
  EXPECT_THAT(texts_of(evolve().classifier[0]), Not(Contains("beast")));
}

TEST_F(Paper, EndsWithItsBestWhenTheRequestsDo) {
  Adviser spent([](std::span<const ChatQuestion> questions, double) {
    return std::vector<ChatAnswers>(questions.size());
  });
  setting.mutate = llm_mutator(spent, "", 1);
  int checkpoints = 0;
  setting.checkpoint = [&](const Classifier&) { ++checkpoints; };
  const FoundMarks found = evolve();
  EXPECT_EQ(found.end, SearchEnd::budget);
  EXPECT_EQ(checkpoints, 2);
  EXPECT_EQ(found.classifier[2].marks.size(), 3);
}

TEST_F(Paper, ASwapCostsWhatTheWholeClassifierDoes) {
  const Examples examples = world.examples();
  const JointObjective objective(world.vectors, examples, 50);
  Random random(2);
  const auto any_list = [&] {
    return std::make_shared<ScoredList>(ScoredList{.scores = 0.1F * normal_matrix(1, 60, random)});
  };
  for (int place = 0; place < 3; ++place) {
    ScoredLists lists{any_list(), any_list(), any_list()};
    const auto swap_loss = objective.swaps_in(lists);
    lists[place] = any_list();
    EXPECT_NEAR(swap_loss(place, lists[place]->scores), objective.loss(lists), 1e-4);
  }
}

TEST_F(Paper, DrawsByTheSoftmaxOfMinusTheLoss) {
  // The losses are 0, -1 and -2, so the chances are as 1, e and e squared.
  const RowVector positives = world.words("fair good good");
  Population population(std::make_unique<BinaryObjective>(positives, RowVector::Zero(World::width)),
                        {{{"poor"}}, {{"fair"}}, {{"good"}}}, setting.embed,
                        {.prompt_length = 1, .sampling_temperature = 1}, Random(0));
  std::map<std::string, double> shares;
  for (int draw = 0; draw < 4000; ++draw) shares[population.draw()[0].lists.at(0)[0]] += 1 / 4000.0;
  EXPECT_NEAR(shares["poor"], 0.090, 0.02);
  EXPECT_NEAR(shares["fair"], 0.245, 0.02);
  EXPECT_NEAR(shares["good"], 0.665, 0.02);
}

TEST_F(Paper, TemplatesAverageScoresAndCanBeSpelledOut) {
  const PromptTemplates templates{"{}", "small {} beast"};
  const Classifier mean = plain_mean_classifier(planted, averaged_over(templates, setting.embed),
                                                world.vectors, world.examples(), 10);
  const Classifier spelled = spelled_out(mean, templates, setting.embed);
  ASSERT_EQ(spelled[0].marks.size(), 6);
  EXPECT_EQ(spelled[0].marks[1].prompt, "small furry beast");
  EXPECT_TRUE(class_scores(spelled, world.vectors).isApprox(class_scores(mean, world.vectors)));
  const Prediction prediction = predict(mean, world.vectors)[0];
  const auto reasons = reasons_for(prediction, spelled, world.vectors.row(0));
  ASSERT_EQ(reasons.size(), 6);
  EXPECT_NEAR(reasons[0].contribution, reasons_for(prediction, mean, world.vectors.row(0))[0].contribution,
              1e-5);
}

class Proposals : public testing::Test {
 protected:
  FoundMarks find(const std::string& answer) {
    Adviser adviser = scripted([&](const std::string&) { return answer; }, asked);
    return find_marks(world.vectors, world.examples(), world.vocabulary(slots, context), world.senses(), {},
                      {}, {.adviser = &adviser});
  }

  World world;
  Texts asked;
  std::vector<Slot> slots{slot_with("coat", {"furry", "scaly", "bald"}), slot_with("size", {"big", "tiny"})};
  std::vector<Slot> context;
};

TEST_F(Proposals, FindWhatTheVocabularyLacksAndShowHowTheyScored) {
  world.show(0, 30, "beast furry big tusks tusks");
  world.show(1, 30, "beast furry big antlers antlers");
  const FoundMarks found = find(R"({"slots": [{"name": "head", "values": ["tusks", "antlers", "crest"]}]})");
  EXPECT_THAT(texts_of(found.classifier[0]), ElementsAre("tusks"));
  EXPECT_THAT(texts_of(found.classifier[1]), ElementsAre("antlers"));
  EXPECT_TRUE(found.classifier[0].marks.at(0).proposed);
  EXPECT_THAT(asked.front(), AllOf(HasSubstr("\"furry\": A 100%, B 100%"), Not(HasSubstr("tusks"))));
  EXPECT_THAT(asked.back(), HasSubstr("\"crest\": A 0%, B 0%"));
  EXPECT_EQ(asked.size(), 3);
}

TEST_F(Proposals, ThatSeparateButAreFalseBecomeNoMarks) {
  world.show(0, 30, "beast furry black horns");
  world.show(1, 30, "beast scaly green tusks");
  // Each of these fits the first class better than the second, and better than the rivals that came with it.
  const FoundMarks found =
      find(R"([["orange horns", "wheels"], ["furry wheels", "sails"], ["no horns", "keel"],
                                    ["black background", "masts"]])");
  EXPECT_THAT(texts_of(found.classifier[0]), ElementsAre("furry"));
  EXPECT_THAT(asked.back(), HasSubstr("\"orange horns\": A 0%"));
}

TEST_F(Proposals, AboutTheContextAreNoFeatures) {
  context = {{.name = "ground", .kind = MarkKind::context, .values = {"snow", "sand"}}};
  world.show(0, 30, "beast deep snow");
  world.show(1, 30, "beast sand");
  EXPECT_THAT(texts_of(find(R"(["deep snow", "wheels"])").classifier[0]), Not(Contains("deep snow")));
}

TEST_F(Proposals, AreJudgedOnThePartThatTheyName) {
  slots.push_back({.name = "wings", .phrase = "{} wings", .values = {"red", "blue"}, .part = "wings"});
  world.show(0, 1, "beast");
  const PhraseBank bank(world.vocabulary(slots), world.senses().phrases);
  const auto grounded = ground({"trim", {"an olive wing bar", "a hooked snout", "red wings"}}, 0, bank);
  ASSERT_EQ(grounded.size(), 2);
  EXPECT_THAT(grounded[0].values, ElementsAre("a hooked snout"));
  EXPECT_EQ(grounded[1].part, "wings");
  EXPECT_THAT(grounded[1].rivals,
              testing::IsSupersetOf({"red wings", "a black wing bar", "an orange wing bar"}));
  EXPECT_THAT(grounded[1].rivals, Not(Contains("a green wing bar")));
}

TEST_F(Proposals, ForANewSubjectKeepOnlySlotsWithAlternatives) {
  Adviser adviser = scripted(
      [](const std::string&) {
        return R"({"rim": ["a smooth rim", "a toothed rim", "no rim"], "lid": ["a lid", "none"]})";
      },
      asked);
  const std::vector<Slot> written = slots_from(write_slots(adviser, "a cup", 0), true);
  ASSERT_EQ(written.size(), 1);
  EXPECT_EQ(written[0].part, "rim");
  EXPECT_THAT(written[0].values, ElementsAre("a smooth", "a toothed"));
  EXPECT_TRUE(written[0].is_optional());
  EXPECT_THAT(asked, testing::Each(HasSubstr("\"a cup\"")));
}

}  // namespace
}  // namespace fieldmark
