#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

struct TextModel;

/// A text tower that takes the embeddings of a fixed number of tokens, and gives gradients.
class TokenTower {
 public:
  virtual ~TokenTower() = default;

  /// Every token that is a word by itself. Joined by spaces, any of them are read as those same tokens.
  [[nodiscard]] virtual const std::vector<std::string>& words() const = 0;

  /// A row for each of `words`.
  [[nodiscard]] virtual const Matrix& embeddings() const = 0;

  /// How many tokens a pass computes for each phrase: its own, and the start, end and padding.
  [[nodiscard]] virtual int positions() const = 0;

  /// `tokens` has the embeddings of one phrase after another, a row each. In the same shape: the gradient of
  /// the dot product of each phrase's unit vector with its row of `directions`. Uses every thread.
  virtual Matrix gradient(const Matrix& tokens, const Matrix& directions) = 0;
};

/// For phrases of `length` tokens.
std::shared_ptr<TokenTower> compile_token_tower(const TextModel& model, int length);

}  // namespace fieldmark
