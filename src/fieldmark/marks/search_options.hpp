#pragma once

#include <cstdint>

namespace fieldmark {

struct SearchOptions {
  int marks = 6;

  /// How far from chance towards always a mark must win its slot. Raising it trades accuracy for truth.
  double strictness = 0.15;

  /// By how much more a mark must win in its class than in the others.
  float least_contrast = 0.08F;

  /// How a phrase about the photo counts against one about the subject that helps as much.
  float context_merit = 0.3F;

  /// The most prompts to encode on top of the vocabulary: mutants and other wordings.
  int budget = 500;

  std::uint64_t seed = 0;
};

}  // namespace fieldmark
