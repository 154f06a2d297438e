#pragma once

namespace fieldmark {

/// The settings of the paper's search.
struct EvolutionOptions {
  int prompt_length = 10;  ///< The paper's M: how many classifiers are drawn from the bank in a generation.
  int completions = 10;    ///< Mutants for each class in a generation.
  int bank_size = 30;      ///< The paper's N: how many classifiers the bank starts with.

  // The most generations of the two stages.
  int pretraining = 200;
  int generations = 500;

  /// A stage ends after this many generations without a clear gain.
  int patience = 30;

  /// Classifiers are drawn by the softmax of -loss / this. 0 follows the spread of the bank's losses.
  double sampling_temperature = 0;

  /// What turns mean cosines into logits. 0 fits it.
  double logit_scale = 0;

  bool operator==(const EvolutionOptions&) const = default;
};

}  // namespace fieldmark
