#pragma once

#include <cstdint>
#include <fstream>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/staging.hpp"

namespace fieldmark {

/// A 2-D NumPy file of floats or integers, in either order. A value that is not finite is refused by row.
Matrix read_npy(const Path& file);

/// The rows of such a file, from its header alone.
std::int64_t count_npy_rows(const Path& file);

/// F.rows.csv, which says what the rows of F.npy are.
inline Path rows_file_of(const Path& file) { return Path(file).replace_extension(".rows.csv"); }

struct NpyArray {
  std::vector<std::int64_t> shape;
  Matrix values;          ///< A row for each step along the first axis, holding the other axes in C order.
  bool is_bytes = false;  ///< Whether the file holds uint8.
};

/// The same for an array of one or more axes.
NpyArray read_npy_array(const Path& file);

/// Refuses NaN and infinity, by row.
void check_finite(const MatrixView& matrix);

/// Writes float32 in C order, atomically.
void write_npy(const Path& file, const MatrixView& matrix);

/// Writes a float32 array some rows at a time. The file appears at `finish`, or not at all.
class NpyWriter {
 public:
  /// `row_shape` is the array's shape less its first axis, which is as long as the rows appended.
  NpyWriter(Path file, std::vector<std::int64_t> row_shape);

  /// Each row holds `row_shape` in C order.
  void append(const MatrixView& rows);
  void finish();

 private:
  void check_stream() const;

  Path file_;
  Staging staging_;
  std::vector<std::int64_t> row_shape_;
  std::int64_t rows_ = 0;
  std::ofstream stream_;
};

}  // namespace fieldmark
