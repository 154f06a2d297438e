#include "fieldmark/demo/scenery.hpp"

#include <cmath>

namespace fieldmark {
namespace {

struct Scene {
  Canvas& canvas;
  Random& random;
  double horizon;

  /// Anywhere across the picture, between two levels.
  [[nodiscard]] Point anywhere(double top, double bottom) const {
    return {random.uniform(), random.uniform(top, bottom)};
  }

  /// Draws `count` things between two levels, each about `size` large.
  void strew(int count, double top, double bottom, double size, const Canvas::Drawing& thing) const {
    for (int index = 0; index < count; ++index)
      canvas.placed({anywhere(top, bottom), size * random.uniform(0.6, 1.3)}, thing);
  }

  /// Draws a thing on each side of the creature, standing just in front of the horizon.
  void flank(double size, const Canvas::Drawing& thing) const {
    canvas.placed({{0.5, horizon}}, [&] {
      canvas.on_both_sides([&] {
        canvas.placed(
            {{random.uniform(0.32, 0.5), random.uniform(0.04, 0.08)}, size * random.uniform(0.7, 1.25)},
            thing);
      });
    });
  }

  void sky(Colour top, Colour bottom) const {
    canvas.blend(rectangle({0, 0}, {1, horizon + 0.1}), top, bottom);
  }

  /// Land from about `rise` above the horizon down, with a crest that rolls by `roll`.
  void ridge(double rise, double roll, Colour top, Colour bottom) const {
    Outline crest;
    for (int knot = 0; knot <= 4; ++knot)
      crest.push_back({knot / 4.0, horizon - rise + random.uniform(-roll, roll)});
    Outline land = curve(crest);
    const double foot = rise > 0 ? horizon + 0.1 : 1;
    land.insert(land.end(), {{1, foot}, {0, foot}});
    canvas.blend(land, top, bottom);
  }

  /// Three ridges, paler with distance.
  void hills(Colour far, Colour near) const {
    ridge(0.14, 0.07, far.lighter(0.2), far.lighter(0.55));
    ridge(0.05, 0.04, far, near.lighter(0.3));
    ridge(0, 0.02, near.lighter(0.2), near.darker(0.12));
  }
};

void draw_cloud(Canvas& canvas) {
  const Outline cloud = curves({{{-1, 0}, {-0.92, -0.28}, {-0.56, -0.34}},
                                {{-0.56, -0.34}, {-0.34, -0.72}, {0.1, -0.74}, {0.34, -0.42}},
                                {{0.34, -0.42}, {0.78, -0.38}, {1, 0}}});
  canvas.blend(cloud, paints::white.faded(0.9), paints::white.faded(0.35));
}

void draw_tree(Canvas& canvas, Colour leaves) {
  canvas.fill(tube({{0, 0}, {0.02, -0.6}}, 0.055, 0.035), paints::wood.lighter(0.3));
  for (const Point clump : Outline{{-0.19, -0.56}, {0.2, -0.58}, {0, -0.8}})
    canvas.blend(circle(clump, 0.27), leaves.lighter(0.22), leaves);
}

void draw_fir(Canvas& canvas, Colour top, Colour bottom) {
  canvas.fill(rectangle({-0.04, -0.2}, {0.04, 0}), paints::wood);
  for (int tier = 0; tier < 4; ++tier) {
    const double level = -0.12 - (tier * 0.2);
    const double reach = 0.34 - (tier * 0.06);
    canvas.blend({{-reach, level}, {0, level - 0.36}, {reach, level}}, top, bottom);
  }
}

void draw_blades(const Scene& scene, double radius, Colour colour) {
  for (const double lean : {-0.5, 0.0, 0.5}) {
    const Point tip{lean + scene.random.uniform(-0.15, 0.15), scene.random.uniform(-1.1, -0.7)};
    scene.canvas.fill(tube({{lean * 0.3, 0}, {tip.x * 0.5, tip.y * 0.55}, tip}, radius, 0.01), colour);
  }
}

void draw_flower(Canvas& canvas, Colour petals) {
  for (int petal = 0; petal < 5; ++petal) canvas.fill(circle(polar(petal * full_turn / 5), 0.7), petals);
  canvas.fill(circle({}, 0.55), paints::gold);
}

void draw_meadow(const Scene& scene) {
  const auto& [canvas, random, horizon] = scene;
  const Colour grass{random.uniform(68, 140), random.uniform(0.3, 0.48), random.uniform(0.58, 0.68)};
  scene.sky({random.uniform(180, 235), random.uniform(0.45, 0.75), random.uniform(0.74, 0.85)},
            {random.uniform(5, 60), 0.85, random.uniform(0.86, 0.95)});
  scene.strew(3, 0.08, 0.24, 0.1, [&] { draw_cloud(scene.canvas); });
  scene.hills({grass.hue + random.uniform(20, 80), 0.3, 0.68}, grass);
  scene.flank(0.22, [&] {
    draw_tree(scene.canvas, {grass.hue + scene.random.uniform(-25, 30), 0.34, 0.53});
  });
  scene.strew(44, horizon + 0.1, 1.02, 0.05, [&] { draw_blades(scene, 0.09, grass.darker(0.2)); });
  scene.strew(10, horizon + 0.1, 1, 0.009, [&] {
    draw_flower(scene.canvas, {scene.random.uniform(0, 360), 0.8, 0.92});
  });
}

void draw_snow(const Scene& scene) {
  const double hue = scene.random.uniform(200, 225);
  scene.sky({hue, 0.45, scene.random.uniform(0.6, 0.72)}, {hue, 0.5, 0.88});
  scene.hills({hue, 0.55, 0.92}, {hue, 0.6, 0.98});
  for (const double size : {0.24, 0.38})
    scene.flank(size, [&] { draw_fir(scene.canvas, {175, 0.35, 0.22}, {hue, 0.4, 0.95}); });
  scene.strew(90, 0, 0.9, 0.007, [&] { scene.canvas.fill(circle({}, 1), paints::white); });
}

void draw_cactus(Canvas& canvas) {
  constexpr Colour green{130, 0.3, 0.42};
  canvas.fill(tube({{0, -0.3}, {-0.2, -0.36}, {-0.24, -0.62}}, 0.06, 0.06), green);
  canvas.fill(tube({{0, -0.44}, {0.2, -0.5}, {0.24, -0.76}}, 0.06, 0.06), green);
  canvas.blend(tube({{0, 0}, {0, -0.92}}, 0.09, 0.09), green.lighter(0.15), green);
}

void draw_sand(const Scene& scene) {
  const Colour sand{scene.random.uniform(36, 44), 0.68, scene.random.uniform(0.7, 0.77)};
  scene.sky({scene.random.uniform(190, 210), 0.7, 0.74}, sand.lighter(0.7));
  const Point sun = scene.anywhere(0.03, 0.1);
  scene.canvas.glow(sun, 0.15, 0.15, paints::gold.lighter(0.7).faded(0.45));
  scene.canvas.fill(circle(sun, 0.05), paints::gold.lighter(0.7));
  scene.hills(sand.darker(0.1), sand);
  for (const double rise : {-0.2, -0.42}) scene.ridge(rise, 0.05, sand.lighter(0.3), sand.darker(0.1));
  scene.flank(0.2, [&] { draw_cactus(scene.canvas); });
  scene.strew(300, scene.horizon + 0.03, 1, 0.003,
              [&] { scene.canvas.fill(circle({}, 1), sand.darker(0.3)); });
}

void draw_fish(Canvas& canvas, Colour colour) {
  canvas.fill({{0.6, 0}, {1.5, -0.55}, {1.5, 0.55}}, colour);
  canvas.blend(oval({}, 1, 0.58), colour, colour.lighter(0.5));
  canvas.fill(circle({-0.52, -0.12}, 0.12), paints::ink);
}

void draw_water(const Scene& scene) {
  const Colour sea{scene.random.uniform(188, 206), 0.75, scene.random.uniform(0.42, 0.5)};
  scene.canvas.blend(rectangle({0, 0}, {1, 1}), sea.lighter(0.45), sea.darker(0.25));
  scene.strew(5, 0, 0, 0.7, [&] {
    scene.canvas.blend({{0, 0}, {0.08, 0}, {0, 1}, {-0.25, 1}}, paints::white.faded(0.3),
                       paints::white.faded(0));
  });
  scene.ridge(-0.2, 0.03, sea.darker(0.3), sea.darker(0.5));
  scene.strew(8, 0.92, 1.02, 0.22, [&] { draw_blades(scene, 0.05, {160, 0.5, 0.4}); });
  scene.strew(7, 0.05, 0.65, 0.035, [&] {
    draw_fish(scene.canvas, {scene.random.uniform(20, 55), 0.8, 0.7});
  });
  scene.strew(22, 0, 0.8, 0.017, [&] {
    scene.canvas.blend(circle({}, 1), paints::white.faded(0.15), paints::white.faded(0.6));
    scene.canvas.fill(circle({-0.35, -0.35}, 0.25), paints::white);
  });
}

void draw_window(Canvas& canvas, Colour curtains) {
  canvas.fill(rectangle({-0.55, -0.6}, {0.55, 0.6}), paints::white);
  canvas.on_both_sides([&] {
    for (const double top : {-0.52, 0.03})
      canvas.blend(rectangle({0.03, top}, {0.47, top + 0.49}), {205, 0.7, 0.78}, {195, 0.7, 0.9});
    canvas.blend(
        curves({{{0.25, -0.68}, {0.4, -0.2}, {0.58, 0.15}, {0.5, 0.75}}, {{0.78, 0.75}, {0.75, -0.68}}}),
        curtains, curtains.darker(0.15));
  });
  canvas.line({{-0.85, -0.68}, {0.85, -0.68}}, 0.06, paints::wood);
}

void draw_lamp(Canvas& canvas) {
  canvas.glow({0, -0.85}, 0.45, 0.45, paints::gold.lighter(0.6).faded(0.7));
  canvas.line({{-0.1, 0}, {0.1, 0}, {0, -0.02}, {0, -0.8}}, 0.03, paints::wood.darker(0.4));
  canvas.blend({{-0.1, -1.02}, {0.1, -1.02}, {0.18, -0.76}, {-0.18, -0.76}}, paints::ivory, paints::gold);
}

void draw_room(const Scene& scene) {
  const auto& [canvas, random, horizon] = scene;
  const Colour wall{random.uniform(20, 60), random.uniform(0.25, 0.5), 0.84};
  scene.sky(wall.darker(0.08), wall);
  canvas.blend(rectangle({0, horizon}, {1, 1}), paints::wood.lighter(0.2), paints::wood.lighter(0.42));
  for (int board = -6; board <= 6; ++board)
    canvas.line({{0.5 + (board * 0.09), horizon}, {0.5 + (board * 0.17), 1}}, 0.004, paints::wood);
  canvas.fill(rectangle({0, horizon - 0.03}, {1, horizon}), wall.lighter(0.7));
  const Colour cloth{random.uniform(0, 360), 0.25, 0.66};
  canvas.blend(oval({0.5, 0.92}, 0.44, 0.09), cloth, cloth.lighter(0.3));
  canvas.placed({{random.uniform(0.12, 0.24), random.uniform(0.2, 0.3)}, 0.23},
                [&] { draw_window(scene.canvas, cloth); });
  canvas.placed({{random.uniform(0.84, 0.93), horizon + 0.05}, 0.56}, [&] { draw_lamp(scene.canvas); });
}

/// High out of doors: with much sky showing, the encoder names the sky and not the ground.
double usual_horizon(Backdrop backdrop) {
  if (backdrop == Backdrop::sand) return 0.27;
  return backdrop == Backdrop::meadow ? 0.46 : 0.65;
}

}  // namespace

void draw_scenery(Canvas& canvas, Backdrop backdrop, Random& random) {
  const Scene scene{canvas, random, usual_horizon(backdrop) + random.uniform(-0.07, 0.07)};
  switch (backdrop) {
    case Backdrop::meadow:
      return draw_meadow(scene);
    case Backdrop::snow:
      return draw_snow(scene);
    case Backdrop::sand:
      return draw_sand(scene);
    case Backdrop::water:
      return draw_water(scene);
    case Backdrop::indoors:
      return draw_room(scene);
  }
}

}  // namespace fieldmark
