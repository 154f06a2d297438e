#include <gmock/gmock.h>

#include "fieldmark/marks/baseline_means.hpp"
#include "fieldmark/marks/baseline_wording.hpp"
#include "fieldmark/marks/token_search.hpp"
#include "marks/world.hpp"

namespace fieldmark {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Baselines, LabelsBecomeWords) {
  EXPECT_THAT(spoken_names({"001.Black_footed_Albatross", "n01440764_tench", "3 - Apple___CedarRust"}),
              ElementsAre("Black footed Albatross", "tench", "Apple Cedar Rust"));
  EXPECT_THAT(spoken_names({"747_airliner", "glider"}), ElementsAre("747 airliner", "glider"));
  EXPECT_THAT(spoken_names({"1_euro", "2_euro"}), ElementsAre("1 euro", "2 euro"));
  EXPECT_THAT(spoken_names({"0", "737-800", "McCown", "rolled-in_scale", "_"}),
              ElementsAre("0", "737-800", "McCown", "rolled-in scale", "_"));
}

TEST(Baselines, TheWordingThatFitsTheExamplesIsTaken) {
  World world;
  world.show(0, 10, "red");
  world.show(1, 10, "blue");
  const BaselineWordings wordings{{{"blue"}, {"red"}}, {{"red"}, {"blue"}}, {{"red one"}, {"blue one"}}};
  EXPECT_EQ(best_wording(wordings, world.senses().phrases, world.vectors, world.examples()), wordings[1]);
}

TEST(Baselines, TheBestMeanHoldsBothHalvesOfAClassAndNoStranger) {
  World world;
  world.show(0, 20, "red");
  world.show(0, 20, "pink");
  world.show(1, 40, "blue");
  const Examples examples = world.examples();
  BestMeans best(world.vectors, examples, 2);
  for (const char* word : {"green", "red", "blue", "pink", "red"}) best.offer(0, word, world.words(word));
  best.offer(1, "blue", world.words("blue"));
  best.improve(true);
  EXPECT_THAT(best.lists()[0], testing::UnorderedElementsAre("red", "pink"));
}

// Forty phrases of two words hold few of these 150 by chance, so only the gradient can lead to all three.
TEST(Baselines, TheTokenSearchFindsPlantedWordsWithinItsBudget) {
  World world;
  std::vector<std::string> words(150);
  Matrix embeddings(words.size(), World::width);
  for (int word = 0; word < embeddings.rows(); ++word) {
    words[word] = "w" + std::to_string(word) + "x";
    embeddings.row(word) = world.words(words[word]);
  }
  const std::vector<std::string> planted{"w7x", "w80x", "w149x"};
  for (int label = 0; label < 3; ++label) world.show(label, 30, planted[label]);
  int passes = 0;
  const TokenSpace space{words, embeddings, [&](const Matrix& tokens, const Matrix& directions) {
                           passes += static_cast<int>(directions.rows());
                           Matrix gradients(tokens.rows(), tokens.cols());
                           for (int token = 0; token < tokens.rows(); ++token)
                             gradients.row(token) = directions.row(token / 2);
                           return gradients;
                         }};
  const FoundTokens found = search_tokens(world.vectors, world.examples(), space, world.senses().phrases,
                                          {.marks = 1, .length = 2, .passes = 40});
  for (int label = 0; label < 3; ++label)
    EXPECT_THAT(found.lists[label], ElementsAre(HasSubstr(planted[label])));
  EXPECT_EQ(found.passes, passes);
  EXPECT_LE(passes, 40);
  EXPECT_LE(world.encoded, passes + 3);
}

}  // namespace
}  // namespace fieldmark
