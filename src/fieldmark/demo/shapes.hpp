#pragma once

#include <numbers>
#include <vector>

namespace fieldmark {

/// x runs right and y down, so angles run clockwise from three o'clock.
struct Point {
  double x = 0;
  double y = 0;
};

inline Point operator+(Point left, Point right) { return {left.x + right.x, left.y + right.y}; }
inline Point operator-(Point left, Point right) { return {left.x - right.x, left.y - right.y}; }
inline Point operator*(Point point, double factor) { return {point.x * factor, point.y * factor}; }

/// In radians.
constexpr double full_turn = 2 * std::numbers::pi;

/// Points joined by straight lines; a curve is many short ones.
using Outline = std::vector<Point>;

/// The point at `distance` from the origin, in the direction of `angle`.
Point polar(double angle, double distance = 1);

Outline oval(Point centre, double half_width, double half_height);
Outline circle(Point centre, double radius);
Outline rectangle(Point top_left, Point bottom_right);

/// Five points, the first of them at `angle`.
Outline star(Point centre, double radius, double angle = -full_turn / 4);

/// A smooth line from the first of `knots` to the last, through the others.
Outline curve(const Outline& knots);

/// Curves end to end, with a corner where two meet.
Outline curves(const std::vector<Outline>& pieces);

/// A smooth ring through `knots`.
Outline loop(const Outline& knots);

/// The outline of a tube with round ends that follows `curve(knots)` and tapers evenly.
Outline tube(const Outline& knots, double first_radius, double last_radius);

}  // namespace fieldmark
