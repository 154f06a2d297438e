#pragma once

#include <cstdint>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/marks/audit.hpp"
#include "fieldmark/marks/classifier.hpp"

namespace fieldmark {

struct SearchOptions {
  int marks = 6;

  /// How far from chance towards always a mark must win its slot. Raising it trades accuracy for truth.
  float strictness = 0.2F;

  /// By how much more a mark must win in its class than in the others.
  float least_contrast = 0;

  /// How a phrase about the photo counts against one about the subject that helps as much.
  float context_merit = 0.3F;

  /// The most mutants to encode, on top of the vocabulary.
  int mutant_budget = 300;

  std::uint64_t seed = 0;
};

/// The classifier after one generation, on the images that it learned from.
struct Generation {
  int phrases = 0;  ///< In the bank.
  double loss = 0;
  double accuracy = 0;
  std::vector<std::vector<std::string>> marks;
};

struct FoundMarks {
  Classifier classifier;  ///< Its classes have no names: the search never sees them.
  std::vector<ContextFinding> context;
  std::vector<Generation> history;
  double seconds = 0;
};

/// Finds marks for any grouping of rows: classes, subclasses or the levels of a factor. `vectors` has a unit
/// vector for each example, and every class has some. Samples are the first rows of each class.
FoundMarks find_marks(const MatrixView& vectors, const Examples& examples, const Vocabulary& vocabulary,
                      const Senses& senses, const SearchOptions& options, const Progress& progress = {});

}  // namespace fieldmark
