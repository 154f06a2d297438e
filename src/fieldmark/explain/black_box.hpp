#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "fieldmark/explain/segments.hpp"

namespace fieldmark {

struct BlackBoxOptions {
  int segments = 0;  ///< About how many patches a picture is cut into; 0 suits its size.
  int samples = 0;   ///< How many predictions LIME makes for each input; 0 is ten for each segment.
};

/// A model of which only the predictions are known.
struct BlackBox {
  /// From a row per input to a row of scores each. It is called from the explainer's own thread only.
  std::function<Matrix(const Matrix&)> predict;
  RowVector baseline;                   ///< What stands in for a hidden value: the mean of the references.
  std::optional<PictureShape> picture;  ///< Unset for a table's columns or any other vector.
};

// Both give an attribution for each value of `input`, in the units of score number `target`. A segment's
// effect is spread evenly over its values, so their sum is that effect.

/// LIME: the slopes of a weighted linear fit to the scores of copies with random segments hidden.
RowVector explain_by_lime(const BlackBox& model, const RowVector& input, int target,
                          const BlackBoxOptions& options, std::uint64_t seed);

/// How far the score falls when each segment alone is hidden.
RowVector explain_by_leaving_out(const BlackBox& model, const RowVector& input, int target,
                                 const BlackBoxOptions& options);

}  // namespace fieldmark
