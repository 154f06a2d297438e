#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace fieldmark {

class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// The ids that a tower of `positions` positions takes: the phrase, cut if need be, in its frame.
  [[nodiscard]] std::vector<int> tokenize(const std::string& phrase, int positions) const;

  /// The ids of the phrase alone. Text that spells a special token is still text.
  [[nodiscard]] std::vector<int> pieces(const std::string& phrase) const;

  /// `pieces` with the start, end and padding tokens that the model wants around them.
  [[nodiscard]] virtual std::vector<int> framed(std::vector<int> pieces, int positions) const = 0;

  /// How many tokens `framed` puts in front.
  [[nodiscard]] virtual int lead() const = 0;

  /// The most pieces that fit.
  [[nodiscard]] int room(int positions) const { return positions - lead() - 1; }

  /// The word whose only token is `id`, or "" if there is none.
  [[nodiscard]] std::string word(int id) const;

 private:
  /// `phrase` is valid UTF-8.
  [[nodiscard]] virtual std::vector<int> split(const std::string& phrase) const = 0;

  /// The token's bytes, less any sign of a word's edge; "" for an unknown id.
  [[nodiscard]] virtual std::string spelling(int id) const = 0;
};

/// SigLIP's tokens: lower case, no ASCII punctuation, SentencePiece, then end tokens up to the last position.
class SiglipTokenizer : public Tokenizer {
 public:
  explicit SiglipTokenizer(const Path& model_file);

  [[nodiscard]] std::vector<int> framed(std::vector<int> pieces, int positions) const override;
  [[nodiscard]] int lead() const override { return 0; }

 private:
  [[nodiscard]] std::vector<int> split(const std::string& phrase) const override;
  [[nodiscard]] std::string spelling(int id) const override;

  std::shared_ptr<sentencepiece::SentencePieceProcessor> pieces_;
};

}  // namespace fieldmark
