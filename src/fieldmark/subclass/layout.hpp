#pragma once

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Places a few hundred rows in the unit square, by exact t-SNE on their principal components, so that
/// neighbours stay near. It is for looking only: no verdict rests on it.
Matrix lay_out(const MatrixView& vectors, const Rows& rows);

}  // namespace fieldmark
