#pragma once

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/subclass/subclasses.hpp"

namespace fieldmark {

/// For each row, the finest node of its class's tree that holds it; -1 for a row in no tree.
std::vector<int> finest_nodes(const Subclasses& found);

/// Gives each entry of `classes` a `map`: a sample of its images, laid out in the plane.
void add_class_maps(Json& classes, const Inputs& inputs, const Subclasses& found);

}  // namespace fieldmark
