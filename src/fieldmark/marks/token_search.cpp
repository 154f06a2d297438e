#include "fieldmark/marks/token_search.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/marks/baseline_means.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

constexpr int steps_wanted = 30;  // For one phrase. A larger budget goes to more phrases a class.
constexpr int final_sweeps = 4;

// In standard deviations of a token's logits over the words.
constexpr float first_temperature = 0.5F;
constexpr float last_temperature = 0.05F;

// Against a leaning of unit length.
constexpr float first_stride = 0.7F;
constexpr float last_stride = 0.15F;

float annealed(float first, float last, float elapsed) { return first * std::pow(last / first, elapsed); }

/// A distribution over the words for each token of each phrase.
///
/// Exponentiated gradient descent on such a distribution adds the words' embeddings × the gradient to its
/// logits. The logits are thus always the embeddings × one vector, the token's leaning, which is all that is
/// kept.
class TokenBeliefs {
 public:
  TokenBeliefs(const MatrixView& embeddings, int tokens, std::uint64_t seed)
      : keys_(embeddings.rowwise() - embeddings.colwise().mean()),
        leanings_(tokens, embeddings.cols()),
        seed_(seed) {
    normalize_rows(keys_);
    Random random(seed);
    for (auto leaning : leanings_.rowwise()) leaning = keys_.row(random.below(keys_.rows()));
  }

  /// A word for each token.
  Rows draw(float temperature) {
    constexpr Eigen::Index chunk = 128;  // Tokens whose logits are held at once.
    Rows words(leanings_.rows());
    for (Eigen::Index first = 0; first < leanings_.rows(); first += chunk) {
      const Matrix logits =
          row_products(leanings_.middleRows(first, std::min(chunk, leanings_.rows() - first)), keys_);
      parallel_for(logits.rows(), [&](int row) {
        words[first + row] = draw_word(logits.row(row), temperature, Random(seed_, draws_ + first + row));
      });
    }
    draws_ += words.size();
    return words;
  }

  void follow(Matrix gradients, float stride) {
    normalize_rows(gradients);
    leanings_ += stride * gradients;
    normalize_rows(leanings_);
  }

 private:
  static int draw_word(const RowVector& logits, float temperature, Random random) {
    const float spread = std::sqrt((logits.array() - logits.mean()).square().mean());
    const RowVector odds =
        ((logits.array() - logits.maxCoeff()) / std::max(temperature * spread, 1e-9F)).max(least_logit).exp();
    double left = random.uniform() * odds.cast<double>().sum();
    int word = 0;
    for (; word + 1 < odds.size() && left >= odds[word]; ++word) left -= odds[word];
    return word;
  }

  Matrix keys_;  ///< The words' embeddings, centred and of unit length, so that no word is favoured.
  Matrix leanings_;
  std::uint64_t seed_;
  std::uint64_t draws_ = 1;
};

std::vector<std::string> phrases_of(const Rows& words, const TokenSpace& space, int length) {
  std::vector<std::string> phrases(words.size() / length);
  for (int token = 0; token < std::ssize(words); ++token)
    phrases[token / length] += (token % length == 0 ? "" : " ") + space.words[words[token]];
  return phrases;
}

}  // namespace

int usual_token_passes(int classes, int positions) {
  constexpr int positions_in_budget = 38'400;
  constexpr int enough_for_a_class = 360;
  return std::clamp(positions_in_budget / positions, fewest_token_steps * classes,
                    enough_for_a_class * classes);
}

// The tower is given words drawn from the distributions, not their means, which are unlike any text. So the
// gradient is true of a real phrase, and every step yields one that may be kept.
FoundTokens search_tokens(const MatrixView& vectors, const Examples& examples, const TokenSpace& space,
                          const EmbedPhrases& embed, const TokenSearchOptions& options,
                          const Progress& progress) {
  const int classes = examples.class_count;
  const int per_class = std::clamp(options.passes / (classes * steps_wanted), 1, options.marks);
  Rows owners(static_cast<std::size_t>(classes) * per_class);
  for (int phrase = 0; phrase < std::ssize(owners); ++phrase) owners[phrase] = phrase / per_class;
  const int steps = options.passes / static_cast<int>(owners.size());

  TokenBeliefs beliefs(space.embeddings, static_cast<int>(owners.size()) * options.length, options.seed);
  BestMeans best(vectors, examples, options.marks);
  Tally tally(progress, "Searching tokens", steps);
  for (int step = 0; step <= steps; ++step) {
    const float elapsed = static_cast<float>(step) / static_cast<float>(std::max(steps, 1));
    const Rows words = beliefs.draw(annealed(first_temperature, last_temperature, elapsed));
    const std::vector<std::string> phrases = phrases_of(words, space, options.length);
    const Matrix encoded = embed(phrases);
    for (int phrase = 0; phrase < encoded.rows(); ++phrase)
      best.offer(owners[phrase], phrases[phrase], encoded.row(phrase));
    best.improve(false);
    if (step == steps) break;
    beliefs.follow(space.gradient(take_rows(space.embeddings, words), take_rows(best.directions(), owners)),
                   annealed(first_stride, last_stride, elapsed));
    tally.add(1);
  }
  for (int sweep = 0; sweep < final_sweeps; ++sweep) best.improve(true);
  return {best.lists(), steps * static_cast<int>(owners.size())};
}

}  // namespace fieldmark
