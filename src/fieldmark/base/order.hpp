#pragma once

#include <span>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// The positions of `values` from the least to the greatest, in linear time. Ties keep their order.
Rows ascending_order(std::span<const float> values);

}  // namespace fieldmark
