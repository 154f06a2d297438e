#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/explain/segments.hpp"

namespace fieldmark {

enum class BlackBoxMethod : std::uint8_t {
  lime,  ///< The slopes of a weighted linear fit to the scores of copies with random segments hidden.
  leave_one_out,  ///< How far the score falls when each segment alone is hidden.
};

struct BlackBoxOptions {
  BlackBoxMethod method = BlackBoxMethod::lime;
  int segments = 0;  ///< About how many patches a picture is cut into; 0 suits its size.
  int samples = 0;   ///< How many predictions LIME makes for each input; 0 is ten for each segment.
};

/// A model of which only the predictions are known.
struct BlackBox {
  /// From a row per input to a row of scores each. It is called from several threads.
  std::function<Matrix(const Matrix&)> predict;
  RowVector baseline;                   ///< What stands in for a hidden value: the mean of the references.
  std::optional<PictureShape> picture;  ///< Unset for a table's columns or any other vector.
};

/// An attribution for each value of each input, in the units of the score that its entry in `targets`
/// numbers. A segment's effect is spread evenly over its values, so their sum is that effect. Each input has
/// a seed.
Matrix explain_black_box(const BlackBox& model, const MatrixView& inputs, std::span<const int> targets,
                         std::span<const std::uint64_t> seeds, const BlackBoxOptions& options,
                         const Progress& progress = {});

/// How many inputs share their batches of altered copies. Blocks of a multiple of this many give the model
/// the same batches as one call for all would.
int inputs_per_batch(const BlackBox& model, const BlackBoxOptions& options);

}  // namespace fieldmark
