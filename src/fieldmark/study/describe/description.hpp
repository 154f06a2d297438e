#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/search.hpp"
#include "fieldmark/study/describe/search.hpp"
#include "fieldmark/study/part.hpp"

namespace fieldmark {

/// The classifier that is kept, and how it and its controls did on images that they had not seen.
struct Description {
  DescribeOptions options;
  TrialPlan plan;
  Vocabulary vocabulary;
  FoundMarks found;

  Rows judged;
  std::vector<Prediction> predictions;  ///< For each item: out of fold where cross-validated.
  std::vector<int> by_nonsense;         ///< For each of `judged`.
  std::vector<int> by_probe;
  std::vector<Classifier> fold_classifiers;  ///< For each trial of a cross-validation.

  // Of the language model, in all the searches together.
  ChatUsage usage;
  int answers = 0;
  int unusable_answers = 0;

  /// The slots that it wrote, as a file for `--phrases`; "" if none.
  std::string phrases_name;
  std::string phrases_text;
};

/// Stops a job that its search could never do, before any image is encoded.
void check_describable(const Dataset& dataset, const DescribeOptions& options);

/// `folder` is the run's. A long search keeps its checkpoint there.
Description describe_classes(const Inputs& inputs, const Words& words, const DescribeOptions& options,
                             const Progress& progress, const Path& folder);

/// The `describe` part of a run: its evidence, its columns and classifier.json.
Part describe_part(const Inputs& inputs, const Words& words, const Description& description);

}  // namespace fieldmark
