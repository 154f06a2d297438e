#pragma once

#include "fieldmark/base/progress.hpp"
#include "fieldmark/encoder/embedder.hpp"

namespace fieldmark {

/// An even sample of the files below `folder`, which is all that their mean needs.
Dataset list_negatives(const Path& folder);

/// The vectors of `negatives` or, where it has no items, of some drawn creatures.
Matrix embed_negatives(Dataset negatives, Embedder& embedder, const Progress& progress);

}  // namespace fieldmark
