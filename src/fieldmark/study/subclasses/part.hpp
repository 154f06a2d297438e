#pragma once

#include "fieldmark/study/describe/words.hpp"
#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/part.hpp"
#include "fieldmark/study/subclasses/options.hpp"

namespace fieldmark {

/// The `subclasses` part of a run: verdicts, named groups, what they follow, and labels that look wrong.
Part subclass_part(const Inputs& inputs, const Words& words, const ViewOptions& options,
                   const Progress& progress);

}  // namespace fieldmark
