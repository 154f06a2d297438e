#include "fieldmark/demo/picture.hpp"

#include <algorithm>
#include <array>

#include "fieldmark/demo/figure.hpp"
#include "fieldmark/demo/scenery.hpp"

namespace fieldmark {
namespace {

/// A shade that anyone would still call by the colour's name.
Colour random_skin(Trait colour, Random& random) {
  // In the order of the colours in Trait.
  constexpr auto skins = std::to_array<Colour>({{358, 0.8, 0.5},
                                                {27, 0.94, 0.54},
                                                {52, 0.93, 0.56},
                                                {112, 0.58, 0.46},
                                                {213, 0.82, 0.54},
                                                {274, 0.6, 0.54},
                                                {332, 0.88, 0.74},
                                                {24, 0.44, 0.38},
                                                {220, 0.06, 0.58}});
  const Colour skin = skins.at(static_cast<std::size_t>(colour));
  return {skin.hue + random.uniform(-4, 4), skin.saturation * random.uniform(0.88, 1.05),
          skin.lightness + random.uniform(-0.04, 0.04)};
}

Figure random_figure(Canvas& canvas, Random& random, const Kind& kind) {
  const double stretch = random.uniform(-0.09, 0.11);
  return {.canvas = canvas,
          .random = random,
          .kind = kind,
          .skin = random_skin(colour_of(kind), random),
          .half_width = 1 - (stretch * 0.8),
          .half_height = 1.05 + stretch,
          .pear = random.uniform(0, 0.17),
          .squareness = random.uniform(0, 0.08),
          .leg_length = random.uniform(0.22, 0.38) + (kind.contains(Trait::tentacles) ? 0.25 : 0),
          .turn = random.uniform(-0.1, 0.1)};
}

/// The side of a square that holds the figure with the tallest ears, or with its wings spread.
double room_for(const Figure& figure) {
  return std::max(figure.floor() + figure.half_height + 1,
                  figure.has_wings() ? (figure.half_width * 1.6) + 2.1 : 0);
}

void draw_figure(const Figure& figure) {
  for (const auto draw_part :
       {draw_wings, draw_legs, draw_head_growths, draw_arms, draw_body, draw_clothes, draw_face})
    draw_part(figure);
}

}  // namespace

Image draw_picture(const Kind& kind, Backdrop backdrop, Random& random) {
  Canvas canvas(picture_side);
  const Figure figure = random_figure(canvas, random, kind);
  const double scale = random.uniform(0.79, 0.93) / room_for(figure);
  const Point feet{random.uniform(0.46, 0.54), random.uniform(0.91, 0.96)};
  const double tilt = random.uniform(-0.1, 0.1);
  draw_scenery(canvas, backdrop, random);
  canvas.glow(feet, scale * 1.4, scale * 0.26, paints::ink.faded(0.45));
  canvas.placed({feet, scale, tilt}, [&] {
    canvas.placed({{0, -figure.floor()}}, [&] { draw_figure(figure); });
  });
  return canvas.image();
}

}  // namespace fieldmark
