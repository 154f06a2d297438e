#pragma once

#include <span>
#include <utility>
#include <vector>

#include "fieldmark/subclass/tree.hpp"

namespace fieldmark {

/// The verdict and the default level of a grown tree, whose rows each stand for one of `individuals`. Fills
/// in `memberships`, which covers the whole input, for all their rows.
ClassSubclasses summarise(const MatrixView& vectors, const Tree& tree, const std::vector<Rows>& individuals,
                          std::span<Membership> memberships);

/// Less for better evidence of subclasses: by verdict, then by strength.
inline std::pair<Verdict, double> standing(const ClassSubclasses& of_class) {
  return {of_class.verdict, -of_class.strength};
}

/// Numbers the classes by their standing.
void rank_classes(std::vector<ClassSubclasses>& classes);

/// A class of `rows`, ascending, that is cut once into `parts`. They need not cover it.
Tree flat_tree(const Rows& rows, std::vector<Rows> parts, bool accepted, double strength);

}  // namespace fieldmark
