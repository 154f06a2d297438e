#include "fieldmark/demo/shapes.hpp"

#include <algorithm>
#include <cmath>

namespace fieldmark {
namespace {

constexpr int steps_per_knot = 6;

/// The Catmull-Rom spline through all of `knots` but the first and last, which only steer its ends.
Outline spline(const Outline& knots) {
  Outline points;
  for (std::size_t knot = 1; knot + 2 < knots.size(); ++knot) {
    const Point chord = knots[knot + 1] - knots[knot];
    const Point leaving = (knots[knot + 1] - knots[knot - 1]) * 0.5;
    const Point arriving = (knots[knot + 2] - knots[knot]) * 0.5;
    for (int step = 0; step < steps_per_knot; ++step) {
      const double done = 1.0 * step / steps_per_knot;
      const Point bend = ((leaving - chord) * (1 - done)) - ((arriving - chord) * done);
      points.push_back(knots[knot] + (chord * done) + (bend * (done * (1 - done))));
    }
  }
  points.push_back(knots[knots.size() - 2]);
  return points;
}

double heading_at(const Outline& line, std::size_t index) {
  const Point along = line[std::min(index + 1, line.size() - 1)] - line[std::max<std::size_t>(index, 1) - 1];
  return std::atan2(along.y, along.x);
}

/// Adds the left side of a tube and the cap at its end.
void add_half_tube(Outline& outline, const Outline& spine, double first_radius, double last_radius) {
  const std::size_t last = spine.size() - 1;
  for (std::size_t index = 0; index < last; ++index) {
    const double radius =
        std::lerp(first_radius, last_radius, static_cast<double>(index) / static_cast<double>(last));
    outline.push_back(spine[index] + polar(heading_at(spine, index) - (full_turn / 4), radius));
  }
  for (int step = -4; step < 4; ++step)
    outline.push_back(spine[last] + polar(heading_at(spine, last) + (step * full_turn / 16), last_radius));
}

}  // namespace

Point polar(double angle, double distance) { return Point{std::cos(angle), std::sin(angle)} * distance; }

Outline oval(Point centre, double half_width, double half_height) {
  constexpr int corners = 28;
  Outline points;
  for (int corner = 0; corner < corners; ++corner) {
    const Point unit = polar(corner * full_turn / corners);
    points.push_back(centre + Point{unit.x * half_width, unit.y * half_height});
  }
  return points;
}

Outline circle(Point centre, double radius) { return oval(centre, radius, radius); }

Outline rectangle(Point top_left, Point bottom_right) {
  return {top_left, {bottom_right.x, top_left.y}, bottom_right, {top_left.x, bottom_right.y}};
}

Outline star(Point centre, double radius, double angle) {
  Outline points;
  for (int corner = 0; corner < 10; ++corner)
    points.push_back(centre +
                     polar(angle + (corner * full_turn / 10), corner % 2 == 0 ? radius : radius * 0.46));
  return points;
}

Outline curve(const Outline& knots) {
  Outline steered{(knots[0] * 2) - knots[1]};
  steered.insert(steered.end(), knots.begin(), knots.end());
  steered.push_back((knots.back() * 2) - knots[knots.size() - 2]);
  return spline(steered);
}

Outline curves(const std::vector<Outline>& pieces) {
  Outline points;
  for (const Outline& piece : pieces) std::ranges::copy(curve(piece), std::back_inserter(points));
  return points;
}

Outline loop(const Outline& knots) {
  Outline wrapped = knots;
  wrapped.insert(wrapped.end(), knots.begin(), knots.begin() + 3);
  return spline(wrapped);
}

Outline tube(const Outline& knots, double first_radius, double last_radius) {
  const Outline spine = curve(knots);
  Outline outline;
  add_half_tube(outline, spine, first_radius, last_radius);
  // NOLINTNEXTLINE(readability-suspicious-call-argument): the way back starts at the far end.
  add_half_tube(outline, Outline(spine.rbegin(), spine.rend()), last_radius, first_radius);
  return outline;
}

}  // namespace fieldmark
