#pragma once

#include <optional>

#include "fieldmark/runtime/graph.hpp"

namespace fieldmark {

/// A convolution with 3 x 3 filters, a stride of 1 and a padding of 1 by Winograd's F(4 x 4, 3 x 3), which
/// needs a quarter of the multiplications; or nothing, where the shapes or the CPU would not gain by it.
/// `filters` has a row per output channel.
std::optional<Node> winograd_convolution(const Node& images, const Matrix& filters);

}  // namespace fieldmark
