#pragma once

#include "fieldmark/study/inputs.hpp"
#include "fieldmark/study/view_options.hpp"

namespace fieldmark {

/// The class in which `subclasses` clusters each item, or -1 for one that it leaves out.
Classes clustered_classes(const Inputs& inputs, const ViewOptions& options, const Progress& progress);

}  // namespace fieldmark
