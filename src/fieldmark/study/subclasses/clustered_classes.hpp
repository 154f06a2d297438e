#pragma once

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/subclasses/options.hpp"

namespace fieldmark {

/// The class in which `subclasses` clusters each item, or -1 for one that it leaves out.
Classes clustered_classes(const Inputs& inputs, const ViewOptions& options, const Progress& progress);

}  // namespace fieldmark
