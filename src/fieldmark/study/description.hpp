#pragma once

#include <vector>

#include "fieldmark/marks/search.hpp"
#include "fieldmark/study/part.hpp"
#include "fieldmark/study/trials.hpp"
#include "fieldmark/study/words.hpp"

namespace fieldmark {

/// The classifier that is kept, and how it and its controls did on images that they had not seen.
struct Description {
  TrialPlan plan;
  Vocabulary vocabulary;
  FoundMarks found;

  Rows judged;
  std::vector<Prediction> predictions;  ///< For each item: out of fold where cross-validated.
  std::vector<int> by_nonsense;         ///< For each of `judged`.
  std::vector<int> by_probe;
};

Description describe_classes(const Inputs& inputs, const Words& words, const DescribeOptions& options,
                             const Progress& progress);

/// The `describe` part of a run: its evidence, its columns and classifier.json.
Part describe_part(const Inputs& inputs, const Words& words, const Description& description);

}  // namespace fieldmark
