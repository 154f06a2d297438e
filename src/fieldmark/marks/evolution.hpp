#pragma once

#include <cstdint>
#include <functional>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/marks/found.hpp"
#include "fieldmark/marks/population.hpp"

namespace fieldmark {

/// Refuses too many classes. A generation changes one class of a classifier, so they would never settle.
void check_evolvable(std::size_t classes);

/// What the paper's search works with.
struct EvolutionSetting {
  PhraseList pool;   ///< Different phrases, from which the first lists are drawn.
  Matrix unrelated;  ///< Unit vectors of images that belong to no class.
  EmbedPhrases embed;
  ListMutator mutate;
  int marks = 6;
  std::uint64_t seed = 0;
  std::function<void(const Classifier&)> checkpoint;  ///< May be unset.
};

/// LLM-Mutate (Chiquier, Mall and Vondrick, 2024): each class is pre-trained on its own, and then all are
/// evolved together. No truth rule applies. `embed` is asked for each phrase once.
FoundMarks evolve_marks(const MatrixView& vectors, const Examples& examples, const EvolutionSetting& setting,
                        const EvolutionOptions& options, const Progress& progress = {});

}  // namespace fieldmark
