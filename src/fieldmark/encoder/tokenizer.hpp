#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace fieldmark {

/// SigLIP's tokens: lower case, no ASCII punctuation, SentencePiece.
class SiglipTokenizer {
 public:
  explicit SiglipTokenizer(const Path& model_file);

  /// Exactly `length` ids: the phrase, cut if need be, then at least one end token.
  [[nodiscard]] std::vector<int> tokenize(const std::string& phrase, int length) const;

 private:
  std::shared_ptr<sentencepiece::SentencePieceProcessor> pieces_;
};

}  // namespace fieldmark
