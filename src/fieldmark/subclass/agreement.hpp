#pragma once

#include <span>

namespace fieldmark {

/// The adjusted Rand index of two groupings of the same rows: 1 where they agree and 0 by chance. Any number
/// names a group. It is 0 where either has a single group.
double adjusted_rand_index(std::span<const int> one, std::span<const int> other);

}  // namespace fieldmark
