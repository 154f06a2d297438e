#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "fieldmark/marks/audit.hpp"
#include "fieldmark/marks/classifier.hpp"

namespace fieldmark {

/// The best classifier after one generation, on the images that it learned from.
struct Generation {
  enum class Stage : std::uint8_t { vocabulary, mutation, proposal, wording, pretraining, joint };

  Stage stage = Stage::vocabulary;
  int number = 0;   ///< Counted from 0, through all stages.
  int phrases = 0;  ///< Tried so far.
  double loss = 0;
  double accuracy = 0;
  std::vector<std::vector<std::string>> marks;
};

/// Why a search ended: it had done all that it does, gained no more, or ran out of generations or requests.
enum class SearchEnd : std::uint8_t { complete, converged, generations, budget };

struct FoundMarks {
  Classifier classifier;  ///< Its classes have no names: the search never sees them.
  std::vector<ContextFinding> context;
  std::vector<Generation> history;
  SearchEnd end = SearchEnd::complete;
  double seconds = 0;

  /// Adds a generation, whose classifier gives these `logits` for `examples`.
  void record(Generation::Stage stage, int phrases, const Matrix& logits, const Examples& examples,
              std::vector<std::vector<std::string>> marks);
};

class Adviser;

/// What either search can do without.
struct SearchAids {
  Adviser* adviser = nullptr;  ///< A language model, to propose phrases.

  /// Told the best classifier after each generation.
  std::function<void(const Classifier&)> checkpoint;
};

}  // namespace fieldmark
