#include "fieldmark/demo/figure.hpp"

// Each limb is drawn on the right, and mirrored with fresh random draws for the left.

namespace fieldmark {
namespace {

void draw_bat_wing(const Figure& figure) {
  const Point wrist{0.55, -0.92};
  const Outline tips{{1.3, -0.3}, {0.92, 0.12}, {0.45, 0.34}, {-0.1, 0.4}};
  std::vector<Outline> edges{{{-0.1, -0.1}, {0.3, -0.42}, wrist}, {wrist, {1.02, -0.72}, tips[0]}};
  for (std::size_t tip = 1; tip < tips.size(); ++tip)
    edges.push_back({tips[tip - 1], ((tips[tip - 1] + tips[tip]) * 0.42) + (wrist * 0.16), tips[tip]});
  figure.canvas.solid(curves(edges), figure.skin.darker(0.42));
  for (const Point tip : {tips[1], tips[2]})
    figure.canvas.line(curve({wrist, ((wrist + tip) * 0.5) + Point{0.07, 0}, tip}), 0.035,
                       figure.skin.darker(0.72));
}

void draw_butterfly_wing(const Figure& figure) {
  Canvas& canvas = figure.canvas;
  const auto draw_lobe = [&] {
    const Outline lobe = loop({{-0.2, 0}, {0.35, -0.36}, {1, -0.46}, {1.3, -0.1}, {1.02, 0.38}, {0.4, 0.34}});
    canvas.solid(lobe, figure.skin.lighter(0.45), [&] {
      for (const double spread : {-0.4, -0.13, 0.13, 0.4})
        canvas.line(curve({{0, 0}, {0.6, spread * 0.45}, {1.2, spread * 1.2}}), 0.025, paints::ink);
      canvas.line(lobe, 0.3, paints::ink);
      for (const Point dot :
           Outline{{0.8, -0.39}, {1.02, -0.38}, {1.19, -0.21}, {1.2, 0.02}, {1.08, 0.22}, {0.86, 0.33}})
        canvas.fill(circle(dot, 0.045), paints::white);
    });
  };
  canvas.placed({{0, 0.25}, 0.8, 0.55}, draw_lobe);
  canvas.placed({{0, 0}, 1.08, -0.7}, draw_lobe);
}

void draw_feathered_wing(const Figure& figure) {
  for (const double row : {1.0, 0.66, 0.38})
    for (int feather = 6; feather >= 0; --feather) {
      const Point root = Point{0.42, -0.42} * (1 - (feather / 6.0));
      figure.canvas.placed({root, 1, -0.75 + (feather * 0.23)}, [&] {
        const double length = row * (1.08 - (feather * 0.055));
        figure.canvas.solid(loop({{-0.2, 0}, {length * 0.55, -0.1}, {length, -0.04}, {length * 0.6, 0.11}}),
                            {215, 0.3, 0.97});
      });
    }
}

void draw_tentacle(const Figure& figure, double spread, Colour colour) {
  Random& random = figure.random;
  const Point root{spread * 0.6, figure.half_height * 0.62};
  const Point bend{(spread * 1.05) + random.uniform(-0.05, 0.05),
                   figure.floor() - 0.1 - (spread * spread * 0.35)};
  const double curl = random.uniform(0.16, 0.24);
  const Outline spine{root,
                      ((root + bend) * 0.5) + Point{-0.08, 0.05},
                      bend,
                      bend + (Point{1.5, 0.1} * curl),
                      bend + (Point{2.3, -0.9} * curl),
                      bend + (Point{1.7, -1.6} * curl)};
  // A pale underside and no suckers, which the encoder takes for polka dots.
  figure.canvas.solid(tube(spine, 0.21, 0.035), colour, [&] {
    figure.canvas.placed({{-0.02, 0.1}}, [&] { figure.canvas.line(curve(spine), 0.1, colour.lighter(0.5)); });
  });
}

void draw_leg(const Figure& figure) {
  const Point ankle{figure.random.uniform(0.36, 0.55), figure.floor() - 0.12};
  const Colour colour = figure.skin.darker(0.1);
  figure.canvas.solid(tube({{0.38, figure.half_height * 0.6}, ankle}, 0.23, 0.14), colour);
  figure.canvas.placed({ankle, 1, figure.random.uniform(-0.2, 0.08)}, [&] {
    figure.canvas.solid(loop({{-0.17, 0.1}, {-0.1, -0.08}, {0.18, -0.08}, {0.36, 0.08}, {0.12, 0.16}}),
                        colour);
    for (const double toe : {0.09, 0.21})
      figure.canvas.line(curve({{toe, 0.04}, {toe + 0.025, 0.08}, {toe + 0.02, 0.14}}), 0.025,
                         colour.darker(0.6));
  });
}

void draw_arm(const Figure& figure) {
  // Raised arms would hide the wings.
  const double angle = figure.random.uniform(figure.has_wings() ? 0.8 : -0.7, 1.15);
  const Point hand{figure.random.uniform(0.48, 0.62), (angle - 0.45) * 0.2};
  const Colour colour = figure.skin.darker(0.06);
  figure.canvas.placed({figure.edge(0.2) * 0.9, 1, angle}, [&] {
    for (const double finger : {-0.95, 0.0, 0.95})
      figure.canvas.solid(tube({hand, hand + polar(finger, 0.16)}, 0.06, 0.058), colour);
    figure.canvas.solid(tube({{-0.1, 0}, {0.26, 0}, hand}, 0.16, 0.115), colour);
  });
}

}  // namespace

void draw_wings(const Figure& figure) {
  const Placement shoulder{figure.edge(-0.15) * 0.82, figure.random.uniform(0.92, 1.05),
                           figure.random.uniform(-0.3, 0.05)};
  figure.canvas.on_both_sides([&] {
    figure.canvas.placed(shoulder, [&] {
      if (figure.has(Trait::bat_wings)) draw_bat_wing(figure);
      if (figure.has(Trait::butterfly_wings)) draw_butterfly_wing(figure);
      if (figure.has(Trait::feathered_wings)) draw_feathered_wing(figure);
    });
  });
}

void draw_legs(const Figure& figure) {
  figure.canvas.on_both_sides([&] {
    if (!figure.has(Trait::tentacles)) return draw_leg(figure);
    for (const double spread : {1.1, 0.68, 0.22})
      draw_tentacle(figure, spread, figure.skin.darker(spread * 0.15));
  });
}

void draw_arms(const Figure& figure) {
  if (!figure.has(Trait::tentacles)) figure.canvas.on_both_sides([&] { draw_arm(figure); });
}

}  // namespace fieldmark
