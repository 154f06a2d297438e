#pragma once

#include <memory>
#include <vector>

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

// IDX is MNIST's format. Either kind of file may be gzipped, whatever its name.

/// Bytes as count x height x width, with a last axis of 1 or 3 channels or none.
std::shared_ptr<const ImageStack> read_image_stack(const Path& file);

/// Whole numbers along one axis. Of two axes, as in QMNIST, the first column.
std::vector<int> read_idx_labels(const Path& file);

}  // namespace fieldmark
