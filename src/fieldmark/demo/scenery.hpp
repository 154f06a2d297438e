#pragma once

#include "fieldmark/base/random.hpp"
#include "fieldmark/demo/canvas.hpp"
#include "fieldmark/demo/traits.hpp"

namespace fieldmark {

/// Covers the canvas. Every view of one backdrop has the same elements, in smoothly varying hues, sizes and
/// places, so that scenery forms no groups within a class.
void draw_scenery(Canvas& canvas, Backdrop backdrop, Random& random);

}  // namespace fieldmark
