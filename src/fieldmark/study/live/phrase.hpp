#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fieldmark/marks/audit.hpp"
#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/study/describe/trials.hpp"
#include "fieldmark/study/live/inputs.hpp"
#include "fieldmark/study/live/pictures.hpp"
#include "fieldmark/study/live/slots.hpp"

namespace fieldmark {

/// Tries typed phrases on a stored run, and writes nothing. Only training images decide anything.
class PhraseTrials {
 public:
  /// `classifier` has its prompts' vectors.
  PhraseTrials(const StoredRun& run, PictureFinder& pictures, const Classifier& classifier,
               Embedder& embedder);

  /// `PhraseTrial` in web/src/live/api.ts.
  Json attempt(const TypedPhrase& typed, Embedder& embedder);

 private:
  /// How the phrase fares in one class.
  struct Standing {
    int label = 0;
    int phrase = 0;
    float support = 0;
    float support_elsewhere = 0;
    std::string_view verdict;
    bool is_mark = false;  ///< The class has it already.
  };

  /// The classes that it is asked of, those where it passes first, and then by how far it sets them apart.
  /// `phrases` has its number for each subject.
  [[nodiscard]] std::vector<Standing> standings(const PhraseBank& bank,
                                                const std::vector<int>& phrases) const;

  [[nodiscard]] Json ranking(const RowVector& direction) const;
  [[nodiscard]] Json effect(const PhraseBank& bank, const std::vector<Standing>& standings) const;

  const StoredRun* run_;
  StoredInputs stored_;
  TrialPlan plan_;
  Vocabulary vocabulary_;
  std::optional<Witnesses> witnesses_;
  std::vector<ContextFinding> context_;
  std::vector<std::vector<Mark>> marks_;  ///< By the plan's labels.
  std::set<std::string> tried_;
};

}  // namespace fieldmark
