#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "fieldmark/encoder/clip_words.hpp"
#include "fieldmark/encoder/tokenizer.hpp"

namespace fieldmark {

/// CLIP's tokens: byte pair encoding of lower-case words, between a start and an end token, with no padding.
class ClipTokenizer : public Tokenizer {
 public:
  /// `files` are vocab.json and merges.txt, or tokenizer.json alone. For `mends`, see `ClipWords`.
  ClipTokenizer(const std::vector<Path>& files, bool mends);

  [[nodiscard]] std::vector<int> framed(std::vector<int> pieces, int positions) const override;
  [[nodiscard]] int lead() const override { return 1; }

 private:
  struct Merge {
    int rank = 0;
    int id = 0;
  };

  [[nodiscard]] std::vector<int> split(const std::string& phrase) const override;
  [[nodiscard]] std::string spelling(int id) const override;
  [[nodiscard]] std::vector<int> merged(std::vector<int> ids) const;

  ClipWords words_;
  std::array<int, 256> inner_bytes_{};  ///< The id of each byte within a word.
  std::array<int, 256> final_bytes_{};  ///< The same at a word's end.
  std::map<std::pair<int, int>, Merge> merges_;
  std::map<int, std::string> spellings_;
  int start_ = 0;
  int end_ = 0;
};

}  // namespace fieldmark
