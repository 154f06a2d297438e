#pragma once

#include "fieldmark/base/random.hpp"
#include "fieldmark/data/image.hpp"
#include "fieldmark/demo/traits.hpp"

namespace fieldmark {

/// The width and height of a drawn picture, in pixels.
constexpr int picture_side = 256;

/// One creature of `kind`. Its build, pose, shade and expression, and the scenery's details, come from
/// `random`.
Image draw_picture(const Kind& kind, Backdrop backdrop, Random& random);

}  // namespace fieldmark
