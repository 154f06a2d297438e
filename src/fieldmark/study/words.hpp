#pragma once

#include <vector>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/examples.hpp"
#include "fieldmark/marks/lexicon.hpp"
#include "fieldmark/study/describe_options.hpp"

namespace fieldmark {

/// Where a job's phrases come from: the lexicon, `--subject` and `--phrases`.
class Words {
 public:
  /// Reads `--phrases`, so that a bad file is refused before any image is encoded.
  explicit Words(const DescribeOptions& options);

  /// The subjects and slots for these classes.
  [[nodiscard]] Vocabulary vocabulary(const MatrixView& vectors, const Examples& examples,
                                      const EmbedPhrases& embed) const;

  /// Whether `subject` is the fallback for images that were not recognised, and its phrases are in use.
  [[nodiscard]] bool is_fallback(const Subject& subject) const;

  /// Whether `--subject` named something that the lexicon has no slots for.
  [[nodiscard]] bool subject_is_unknown() const;

 private:
  Lexicon lexicon_;
  std::string subject_;
  std::vector<Slot> user_slots_;
};

}  // namespace fieldmark
