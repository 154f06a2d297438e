#pragma once

#include <span>
#include <vector>

#include "fieldmark/subclass/tree.hpp"

namespace fieldmark {

/// The verdict and the default level of a grown tree, whose rows each stand for one of `individuals`. Fills
/// in `memberships`, which covers the whole input, for all their rows.
ClassSubclasses summarise(const MatrixView& vectors, const Tree& tree, const std::vector<Rows>& individuals,
                          std::span<Membership> memberships);

}  // namespace fieldmark
