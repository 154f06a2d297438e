#pragma once

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// A 2-D NumPy file of floats or integers, in either order. A value that is not finite is refused by row.
Matrix read_npy(const Path& file);

/// Writes float32 in C order, atomically.
void write_npy(const Path& file, const Matrix& matrix);

}  // namespace fieldmark
