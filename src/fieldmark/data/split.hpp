#pragma once

#include <cstdint>
#include <span>

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// Gives every item a split. Splits that the data names are kept. Where it names no test images, its val
/// images are the test images; where it names neither, a seeded quarter of each class is held out. Items with
/// one number in `individuals` stay on one side; an item with a negative number, or with `individuals` empty,
/// is on its own. The choice does not depend on the items' order.
void assign_splits(std::vector<Item>& items, std::span<const int> individuals, std::uint64_t seed);

/// Keeps a seeded sample of at most `limit` items of each class, in their order and with the splits in
/// proportion. A larger limit keeps all that a smaller one does, so cached work is not wasted.
void keep_per_class(Dataset& dataset, int limit, std::uint64_t seed);

}  // namespace fieldmark
