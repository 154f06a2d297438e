#pragma once

#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/encoder/embedder.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

/// One way of seeing the images: a matrix, and for each of its rows the item's `source_row`, ascending.
struct View {
  std::string name;
  SharedMatrix vectors;
  Rows source_rows;
  Rows made_rows;  ///< Where only some rows were made, those; the others are zeros.

  /// Drops the rows whose items have since been skipped, so that row n is item n.
  void align_with(const Dataset& dataset);

  /// Scales each row to unit length. Vectors that have it already are neither changed nor copied.
  void normalize();
};

Rows source_rows_of(const Dataset& dataset);

// Each fills in the items' hashes. The first two move the items that cannot be read to `skipped`.

View embedding_view(Dataset& dataset, Embedder& embedder);
View pixel_view(Dataset& dataset, const Progress& progress);

/// The user's own vectors, as they are. An item without a readable file is known by the hash of its vector.
View feature_view(Dataset& dataset, const DataOptions& options, const Progress& progress = {});

/// The columns of a numeric table, each scaled to unit variance, since their units differ.
View column_view(const Dataset& dataset);
void standardise(Matrix& columns);

/// Whether the user's vectors are this encoder's, without which they cannot be compared with phrases.
bool is_from_encoder(const View& features, const Dataset& dataset, Embedder& embedder);

}  // namespace fieldmark
