#pragma once

#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/marks/audit.hpp"
#include "fieldmark/marks/classifier.hpp"
#include "fieldmark/marks/search_options.hpp"

namespace fieldmark {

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
