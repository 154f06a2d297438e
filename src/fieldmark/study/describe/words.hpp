#pragma once

#include <future>
#include <vector>

#include "fieldmark/data/dataset.hpp"
#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/examples.hpp"
#include "fieldmark/marks/lexicon.hpp"
#include "fieldmark/marks/plain_mean.hpp"
#include "fieldmark/study/describe/options.hpp"

namespace fieldmark {

/// Where a job's phrases come from: the lexicon, `--subject` and `--phrases`; and what else the paper's
/// search reads from files.
class Words {
 public:
  /// Reads the files that `options` names, so that a bad one is refused before any image is encoded.
  explicit Words(const DescribeOptions& options);

  /// The subjects and slots for these classes.
  [[nodiscard]] Vocabulary vocabulary(const MatrixView& vectors, const Examples& examples,
                                      const EmbedPhrases& embed) const;

  /// Whether `subject` is the fallback for images that were not recognised, and its phrases are in use.
  [[nodiscard]] bool is_fallback(const Subject& subject) const;

  /// Whether `--subject` named something that the lexicon has no slots for.
  [[nodiscard]] bool subject_is_unknown() const;

  /// Parsed when it is first asked for.
  [[nodiscard]] const Lexicon& lexicon() const { return lexicon_.get(); }

  /// `--subject`, or "".
  [[nodiscard]] const std::string& subject() const { return subject_; }

  [[nodiscard]] const PromptTemplates& templates() const { return templates_; }

  /// The files of `--negatives`; none without it.
  [[nodiscard]] const Dataset& negatives() const { return negatives_; }

 private:
  std::shared_future<Lexicon> lexicon_;
  std::string subject_;
  std::vector<Slot> user_slots_;
  PromptTemplates templates_;
  Dataset negatives_;
};

}  // namespace fieldmark
