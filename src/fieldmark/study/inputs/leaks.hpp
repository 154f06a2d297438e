#pragma once

#include "fieldmark/study/inputs/inputs.hpp"

namespace fieldmark {

/// Test images with a near-copy, or the same individual, among the others. They make accuracy look too good.
Json find_leaks(const Inputs& inputs);

}  // namespace fieldmark
