#pragma once

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/study/part.hpp"

namespace fieldmark {

/// The keys of a part that say how it saw the images: by which encoder, and what was cut off them.
Json sight_of(const Part& part, const Inputs& inputs);

}  // namespace fieldmark
