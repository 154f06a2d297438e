#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/marks/plain_mean.hpp"

namespace fieldmark {

/// All that the token search knows of the text tower.
struct TokenSpace {
  std::span<const std::string> words;
  MatrixView embeddings;  ///< A row per word.

  /// From the token embeddings of some phrases, a row each, to the gradient there of each phrase's cosine
  /// with its row of the directions.
  std::function<Matrix(const Matrix& tokens, const Matrix& directions)> gradient;
};

/// The passes that a class needs for its phrases to be better than random ones.
inline constexpr int fewest_token_steps = 8;

struct TokenSearchOptions {
  int marks = 6;   ///< The most phrases of a class.
  int length = 4;  ///< Tokens in a phrase.
  int passes = 0;  ///< The most gradients of a phrase to take. Each also costs at most one encoding.
  std::uint64_t seed = 0;
};

struct FoundTokens {
  std::vector<PhraseList> lists;
  int passes = 0;
};

/// A budget of a few minutes at most on a laptop, for a tower that computes `positions` tokens a phrase. With
/// many classes it is more, since each needs a few steps.
int usual_token_passes(int classes, int positions);

/// The paper's gradient baseline: each token is a distribution over all words, which follows the gradient of
/// the loss and narrows as its temperature falls. The lists are for `plain_mean_classifier`.
FoundTokens search_tokens(const MatrixView& vectors, const Examples& examples, const TokenSpace& space,
                          const EmbedPhrases& embed, const TokenSearchOptions& options,
                          const Progress& progress = {});

}  // namespace fieldmark
