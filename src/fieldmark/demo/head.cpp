#include "fieldmark/demo/figure.hpp"

// Each growth is drawn upright from its root at the origin, leaning as on the right of the head.

namespace fieldmark {
namespace {

void draw_horn(const Figure& figure) {
  const Outline spine{{-0.08, 0.1}, {0.26, -0.14}, {0.4, -0.48}, {figure.random.uniform(0.16, 0.3), -0.84}};
  figure.canvas.solid(tube(spine, 0.25, 0.015), paints::ivory, [&] {
    for (const double level : {-0.14, -0.32, -0.5})
      figure.canvas.line(curve({{0, level - 0.08}, {0.3, level}, {0.6, level + 0.02}}), 0.025,
                         paints::wood.faded(0.5));
  });
}

void draw_long_ear(const Figure& figure) {
  const double flop = figure.random.uniform(-0.05, 0.2);
  const auto ear = [&](double width, double length) {
    return loop({{-width * 0.6, 0.15},
                 {-width, -length * 0.55},
                 {flop, -length},
                 {width + (flop / 2), -length * 0.55},
                 {width * 0.6, 0.15}});
  };
  figure.canvas.solid(ear(0.22, 1.12), figure.skin, [&] {
    figure.canvas.fill(ear(0.11, 0.92), {350, 0.75, 0.86});
  });
}

void draw_antenna(const Figure& figure) {
  const Point tip{figure.random.uniform(0.25, 0.45), figure.random.uniform(-0.82, -0.7)};
  figure.canvas.line(curve({{0, 0.1}, {0.02, -0.3}, {0.12, -0.6}, tip}), 0.06, figure.skin.darker(0.7));
  figure.canvas.solid(circle(tip, 0.13), figure.skin.lighter(0.2));
}

void draw_antler(const Figure& figure) {
  const std::vector<Outline> branches{{{0, 0.1}, {0.14, -0.28}, {0.46, -0.56}, {0.54, -0.98}},
                                      {{0.12, -0.25}, {-0.06, -0.44}, {-0.1, -0.66}},
                                      {{0.3, -0.44}, {0.2, -0.66}, {0.22, -0.88}},
                                      {{0.4, -0.5}, {0.68, -0.54}, {0.84, -0.74}}};
  for (const Outline& branch : branches) figure.canvas.line(curve(branch), 0.155, paints::wood.darker(0.6));
  for (const Outline& branch : branches) figure.canvas.line(curve(branch), 0.095, paints::wood.lighter(0.15));
}

void draw_crown(Canvas& canvas) {
  const Outline rim{{-0.46, 0.08}, {-0.62, -0.5}, {-0.38, -0.26}, {-0.3, -0.6}, {-0.14, -0.28}, {0, -0.68},
                    {0.14, -0.28}, {0.3, -0.6},   {0.38, -0.26},  {0.62, -0.5}, {0.46, 0.08}};
  canvas.solid(rim, paints::gold);
  for (std::size_t peak = 1; peak < rim.size(); peak += 2)
    canvas.solid(circle(rim[peak], 0.06), paints::gold);
  canvas.solid(tube({{-0.45, 0.06}, {0, 0.11}, {0.45, 0.06}}, 0.07, 0.07), paints::gold);
  for (const double place : {-0.28, 0.0, 0.28})
    canvas.solid(oval({place, -0.11}, 0.06, 0.075), {350, 0.8, 0.52});
}

void draw_top_hat(Canvas& canvas) {
  constexpr Colour felt{240, 0.12, 0.2};
  canvas.solid(oval({0, 0.06}, 0.74, 0.16), felt);
  canvas.solid(curves({{{-0.4, 0.03}, {-0.4, -0.4}, {-0.47, -0.76}},
                       {{-0.47, -0.76}, {0, -0.83}, {0.47, -0.76}},
                       {{0.47, -0.76}, {0.4, -0.4}, {0.4, 0.03}},
                       {{0.4, 0.03}, {0, 0.1}, {-0.4, 0.03}}}),
               felt, [&] {
                 canvas.line(curve({{-0.5, -0.13}, {0, -0.05}, {0.5, -0.13}}), 0.16, paints::ivory);
               });
}

void draw_scarf(const Figure& figure) {
  Canvas& canvas = figure.canvas;
  // Across the colour wheel from the skin, to stand out, and dark, not to pass for the body's colour.
  const Colour cloth{figure.skin.hue + figure.random.uniform(155, 205), 0.5, 0.33};
  const Point side = figure.edge(0.36);
  const Point knot{figure.random.uniform(0.3, 0.5), side.y + 0.2};
  for (const double swing : {figure.random.uniform(-0.8, -0.5), figure.random.uniform(-0.1, 0.2)})
    canvas.placed({knot, 1, swing}, [&] {
      for (int thread = -2; thread <= 2; ++thread)
        canvas.line({{thread * 0.07, 0.55}, {thread * 0.08, 0.74}}, 0.04, cloth.darker(0.25));
      canvas.solid({{-0.12, 0}, {0.12, 0}, {0.18, 0.62}, {-0.18, 0.62}}, cloth, [&] {
        canvas.line({{-0.2, 0.48}, {0.2, 0.48}}, 0.07, paints::ivory);
      });
    });
  canvas.solid(
      tube({{0.06 - side.x, side.y}, {-0.5, side.y + 0.18}, {0.5, side.y + 0.18}, {side.x - 0.06, side.y}},
           0.16, 0.16),
      cloth);
  canvas.solid(oval(knot, 0.17, 0.2), cloth);
}

}  // namespace

void draw_head_growths(const Figure& figure) {
  const Placement root{figure.edge(figure.random.uniform(-1.15, -1)) * 0.96,
                       figure.random.uniform(0.92, 1.08)};
  figure.canvas.on_both_sides([&] {
    figure.canvas.placed({root.origin, root.scale, figure.random.uniform(0, 0.25)}, [&] {
      if (figure.has(Trait::horns)) draw_horn(figure);
      if (figure.has(Trait::long_ears)) draw_long_ear(figure);
      if (figure.has(Trait::antennae)) draw_antenna(figure);
      if (figure.has(Trait::antlers)) draw_antler(figure);
    });
  });
}

void draw_clothes(const Figure& figure) {
  Canvas& canvas = figure.canvas;
  Random& random = figure.random;
  const double slant = random.uniform(-0.22, 0.22);
  canvas.placed({figure.edge(slant - (full_turn / 4)) * 0.93, random.uniform(0.95, 1.12), slant}, [&] {
    if (figure.has(Trait::crown)) draw_crown(canvas);
    if (figure.has(Trait::top_hat)) draw_top_hat(canvas);
  });
  if (figure.has(Trait::scarf)) draw_scarf(figure);
}

}  // namespace fieldmark
