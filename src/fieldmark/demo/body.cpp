#include <algorithm>
#include <cmath>

#include "fieldmark/demo/figure.hpp"

namespace fieldmark {
namespace {

/// Points that each turn this far from the last spread evenly, like the seeds of a sunflower.
constexpr double golden_angle = 2.39996;

Outline outline_of(const Figure& figure) {
  constexpr int corners = 72;
  Outline outline;
  for (int corner = 0; corner < corners; ++corner)
    outline.push_back(figure.edge(corner * full_turn / corners));
  return outline;
}

/// A wavy lock that hangs from `root`. Straight or sharply outlined tufts would be read as spikes.
void draw_lock(const Figure& figure, Point root, Colour colour) {
  const Point flow = Point{root.x * 0.24, 0.17 + (root.y * 0.19) + (std::min(root.y, 0.0) * 0.2)} *
                     figure.random.uniform(0.7, 1.25);
  const Point wave = Point{flow.y, -flow.x} * figure.random.uniform(-0.25, 0.25);
  const Outline spine{root, root + (flow * 0.5) + wave + Point{flow.x * 0.15, -0.03},
                      root + flow + Point{0, 0.04}};
  figure.canvas.fill(tube(spine, 0.06, 0.008), colour);
}

/// Locks from the rim inwards, darker towards the lower right.
void draw_fur(const Figure& figure) {
  constexpr int locks = 520;
  for (int lock = 0; lock < locks; ++lock) {
    const Point root = figure.edge(lock * golden_angle) * std::sqrt(1 - (1.0 * lock / locks));
    const double shade = (root.x * 0.04) + (root.y * 0.06) + (lock < locks / 6 ? 0.1 : -0.02);
    Colour colour = figure.skin;
    colour.lightness += figure.random.uniform(-0.07, 0.07) - shade;
    draw_lock(figure, root, colour);
  }
}

void draw_spikes(const Figure& figure) {
  const int spikes = 17 + figure.random.below(4);
  const double step = full_turn * 0.8 / spikes;
  for (const int row : {1, 0})
    for (int spike = 0; spike <= spikes - row; ++spike) {
      const double angle = (full_turn * 0.35) + ((spike + (row * 0.5)) * step);
      const Point tip = figure.edge(angle) * figure.random.uniform(1.3, 1.42);
      figure.canvas.solid(
          {figure.edge(angle - (step / 2)) * 0.95, tip, figure.edge(angle + (step / 2)) * 0.95},
          row == 0 ? figure.skin.lighter(0.3) : figure.skin.darker(0.25));
    }
}

/// Evenly spread places on the body.
Outline scatter(const Figure& figure, int count) {
  const double start = figure.random.uniform(0, full_turn);
  Outline places;
  for (int place = 0; place < count; ++place)
    places.push_back(figure.edge(start + (place * golden_angle)) * std::sqrt(0.2 + (0.8 * place / count)));
  return places;
}

void draw_spots(const Figure& figure) {
  for (const Point place : scatter(figure, 24 + figure.random.below(6)))
    figure.canvas.fill(circle(place, figure.random.uniform(0.09, 0.145)), figure.skin.darker(0.48));
}

void draw_stars(const Figure& figure) {
  for (const Point place : scatter(figure, 13 + figure.random.below(3))) {
    const double radius = figure.random.uniform(0.2, 0.27);
    figure.canvas.solid(star(place, radius, figure.random.uniform(0, full_turn)), paints::gold.lighter(0.6));
  }
}

void draw_stripes(const Figure& figure) {
  const double gap = figure.random.uniform(0.29, 0.36);
  const double sag = figure.random.uniform(0.08, 0.22);
  const double top = figure.random.uniform(-1.6, -1.3);
  for (int stripe = 0; stripe < 10; ++stripe) {
    const double level = top + (stripe * gap);
    figure.canvas.line(curve({{-1.4, level}, {0, level + sag}, {1.4, level}}), gap * 0.45,
                       figure.skin.darker(0.45));
  }
}

void draw_markings(const Figure& figure) {
  figure.canvas.glow({figure.turn, figure.half_height * 0.55}, 0.75, 0.55,
                     figure.skin.lighter(0.5).faded(0.6));
  if (figure.has(Trait::spots)) draw_spots(figure);
  if (figure.has(Trait::stars)) draw_stars(figure);
  if (figure.has(Trait::stripes)) draw_stripes(figure);
}

}  // namespace

Point Figure::edge(double angle) const {
  const Point unit = polar(angle, 1 + (squareness * std::pow(std::sin(2 * angle), 2)));
  return {unit.x * half_width * (1 + (pear * unit.y)), unit.y * half_height};
}

void draw_body(const Figure& figure) {
  const Outline outline = outline_of(figure);
  const auto markings = [&] { draw_markings(figure); };
  if (figure.has(Trait::spikes)) draw_spikes(figure);
  if (figure.has(Trait::fur)) {
    figure.canvas.fill(outline, figure.skin.darker(0.2));
    draw_fur(figure);
    figure.canvas.within(outline, markings);
  } else {
    figure.canvas.solid(outline, figure.skin, markings);
    const Outline gleam{figure.edge(-2.5) * 0.88, figure.edge(-2.3) * 0.88, figure.edge(-2.1) * 0.88};
    figure.canvas.fill(tube(gleam, 0.02, 0.045), paints::white.faded(0.45));
  }
}

}  // namespace fieldmark
