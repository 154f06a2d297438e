#pragma once

#include "fieldmark/model/mlp.hpp"
#include "fieldmark/model/mlp_kernels.hpp"

namespace fieldmark {

/// The training rows as the first layer sees them.
struct ScaledInputs {
  RowVector centre;  ///< As in `Mlp`.
  RowVector scale;
  Rows varying;  ///< The columns that are not constant. Places in `rows` count among these alone.
  std::vector<SparseRow> rows;  ///< One for each of the lesson's, ending in a 1 for the bias.
  std::vector<std::vector<SparseValue>> blocks;  ///< What `rows` point into.
};

/// A column that is mostly zero keeps its zeros and is divided by its largest size; the others are
/// standardised.
ScaledInputs scale_inputs(const MatrixView& inputs, const MlpLesson& lesson);

}  // namespace fieldmark
