#pragma once

#include "fieldmark/study/models/train_inputs.hpp"

namespace fieldmark {

/// Channels, height and width for the items' pictures: `side` x `side`, or with 0 their own size where they
/// share a small one. The channels are 0 where only the pixels can tell.
std::vector<std::int64_t> pixel_shape_for(const std::vector<Item>& items, int side);

/// The items' pictures, stretched to `shape`. With 0 channels there are three, or one if all pictures are
/// grey.
TrainingInputs read_pixel_inputs(Dataset& dataset, std::vector<std::int64_t> shape, const Progress& progress);

}  // namespace fieldmark
