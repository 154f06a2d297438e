#include "fieldmark/demo/figure.hpp"

namespace fieldmark {
namespace {

struct Expression {
  Point gaze;    ///< Within the unit square.
  double droop;  ///< The share of the eye that its lid covers.
  double worry;  ///< The slope of the brows; below 0 is mischief.
  double pupil;  ///< As a share of the eye's radius.
  Colour iris;
};

Expression random_expression(Random& random, Colour skin) {
  return {{random.uniform(-1, 1), random.uniform(-0.6, 0.6)},
          random.uniform(-0.15, 0.3),
          random.uniform(-0.2, 0.3),
          random.uniform(0.5, 0.66),
          {skin.hue + random.uniform(-40, 40), 0.55, 0.34}};
}

void draw_eyeball(Canvas& canvas, const Expression& expression, Point centre, double radius) {
  const Point look = centre + (expression.gaze * (radius * 0.27));
  const double iris = radius * expression.pupil;
  canvas.blend(circle(look, iris), expression.iris.darker(0.5), expression.iris.lighter(0.2));
  canvas.fill(circle(look, iris * 0.66), paints::ink);
  canvas.fill(circle(look + (Point{-0.36, -0.4} * iris), iris * 0.32), paints::white);
  canvas.fill(circle(look + (Point{0.4, 0.4} * iris), iris * 0.14), paints::white.faded(0.85));
}

void draw_eye(const Figure& figure, const Expression& expression, Point centre, double radius) {
  Canvas& canvas = figure.canvas;
  canvas.glow(centre + Point{0, radius * 0.15}, radius * 1.35, radius * 1.4,
              figure.skin.darker(0.5).faded(0.5));
  canvas.solid(oval(centre, radius, radius * 1.08), paints::white, [&] {
    draw_eyeball(canvas, expression, centre, radius);
    const Point lid = centre + Point{0, radius * ((2 * expression.droop) - 1)};
    const Outline lashes =
        curve({lid + Point{-radius, radius * 0.2}, lid, lid + Point{radius, radius * 0.2}});
    Outline cover = lashes;
    cover.insert(cover.end(), {lid + Point{radius, -radius}, lid + Point{-radius, -radius}});
    canvas.fill(cover, figure.skin.darker(0.08));
    canvas.line(lashes, 0.03, figure.skin.darker(0.68));
  });
}

void draw_brow(const Figure& figure, const Expression& expression, Point centre) {
  figure.canvas.placed({centre, 1, expression.worry + figure.random.uniform(-0.1, 0.1)}, [&] {
    figure.canvas.fill(tube({{-0.12, 0.01}, {0, -0.025}, {0.14, 0.02}}, 0.035, 0.02),
                       figure.skin.darker(0.66));
  });
}

void draw_glasses(Canvas& canvas) {
  canvas.on_both_sides([&] {
    Outline rim = circle({0.41, 0}, 0.34);
    canvas.fill(rim, {200, 0.8, 0.9, 0.35});
    rim.push_back(rim.front());
    canvas.line(rim, 0.075, paints::ink);
    canvas.line(curve({{0, -0.08}, {0.05, -0.07}, {0.09, -0.04}}), 0.07, paints::ink);
    canvas.line({{0.75, -0.04}, {0.92, -0.1}}, 0.07, paints::ink);
  });
}

void draw_sunglasses(Canvas& canvas) {
  canvas.on_both_sides([&] {
    const Outline lens =
        loop({{0.1, -0.17}, {0.42, -0.23}, {0.76, -0.17}, {0.68, 0.18}, {0.42, 0.27}, {0.17, 0.17}});
    canvas.line(curve({{0, -0.13}, {0.42, -0.2}, {0.9, -0.17}}), 0.09, paints::ink);
    canvas.solid(lens, paints::ink, [&] {
      canvas.line({{0.5, -0.14}, {0.32, 0.12}}, 0.07, paints::white.faded(0.35));
    });
  });
}

void draw_eyes(const Figure& figure) {
  const Expression expression = random_expression(figure.random, figure.skin);
  const double size = figure.random.uniform(0.9, 1.12);
  if (figure.has(Trait::one_eye)) return draw_eye(figure, expression, {0, -0.06}, 0.46 * size);
  if (figure.has(Trait::sunglasses)) return draw_sunglasses(figure.canvas);
  const bool glasses = figure.has(Trait::glasses);
  const double apart = glasses ? 0.41 : figure.random.uniform(0.32, 0.42);
  const double radius = (glasses ? 0.2 : 0.255) * size;
  for (const double side : {-apart, apart}) draw_eye(figure, expression, {side, 0}, radius);
  figure.canvas.on_both_sides([&] { draw_brow(figure, expression, {apart, -0.42}); });
  if (glasses) draw_glasses(figure.canvas);
}

/// A row of teeth along `lip`; they point down where `length` is positive.
void draw_teeth(Canvas& canvas, const Outline& lip, double length) {
  for (std::size_t start = 0; start + 2 < lip.size(); start += 2)
    canvas.solid({lip[start], lip[start + 1] + Point{0, length}, lip[start + 2]}, paints::white);
}

void draw_mouth(const Figure& figure) {
  Canvas& canvas = figure.canvas;
  const bool toothy = figure.has(Trait::sharp_teeth);
  const double width = figure.random.uniform(0.2, 0.4) + (toothy ? 0.3 : 0);
  const double gape = toothy ? figure.random.uniform(0.44, 0.54) : figure.random.uniform(0.1, 0.32);
  const Point left{-width, figure.random.uniform(-0.08, 0)};
  const Point right{width, figure.random.uniform(-0.08, 0)};
  const Outline upper{left, {0, 0.04}, right};
  const Outline lower{right, {width * 0.6, gape * 0.75}, {0, gape}, {-width * 0.6, gape * 0.75}, left};
  canvas.solid(curves({upper, lower}), {345, 0.55, 0.18}, [&] {
    canvas.fill(oval({width * 0.1, gape + 0.02}, width * 0.55, gape * 0.45), {352, 0.8, 0.68});
    if (!toothy) return;
    draw_teeth(canvas, curve({right + Point{0, 0.3}, {0, gape + 0.02}, left + Point{0, 0.3}}), -0.2);
    draw_teeth(canvas, curve(upper), 0.24);
  });
}

void draw_moustache(Canvas& canvas) {
  canvas.on_both_sides([&] {
    canvas.solid(curves({{{0, -0.1}, {0.16, -0.19}, {0.4, -0.06}, {0.6, -0.04}, {0.74, -0.2}},
                         {{0.74, -0.2}, {0.68, 0.06}, {0.4, 0.17}, {0.14, 0.13}, {0, 0.02}}}),
                 {20, 0.3, 0.14});
  });
}

}  // namespace

void draw_face(const Figure& figure) {
  Canvas& canvas = figure.canvas;
  const Colour blush{352, 0.95, 0.7, figure.random.uniform(0.25, 0.6)};
  const Point bridge{figure.turn, figure.half_height * figure.random.uniform(-0.38, -0.3)};
  canvas.placed({bridge, figure.half_width}, [&] {
    canvas.on_both_sides([&] { canvas.glow({0.6, 0.38}, 0.22, 0.15, blush); });
    draw_eyes(figure);
    canvas.placed({{figure.turn * 0.3, figure.has(Trait::one_eye) ? 0.55 : 0.43}}, [&] {
      draw_mouth(figure);
      if (figure.has(Trait::moustache)) draw_moustache(canvas);
    });
  });
}

}  // namespace fieldmark
