#pragma once

#include <functional>
#include <memory>

#include "fieldmark/data/image.hpp"
#include "fieldmark/demo/shapes.hpp"

struct _cairo;  // NOLINT(bugprone-reserved-identifier): cairo's own name for cairo_t.

namespace fieldmark {

/// Hue in degrees; the rest from 0 to 1.
struct Colour {
  double hue = 0;
  double saturation = 0;
  double lightness = 0;
  double opacity = 1;

  /// `share` of the way to white, or to black.
  [[nodiscard]] Colour lighter(double share) const {
    return {hue, saturation, lightness + ((1 - lightness) * share), opacity};
  }
  [[nodiscard]] Colour darker(double share) const {
    return {hue, saturation * (1 - (share / 3)), lightness * (1 - share), opacity};
  }
  [[nodiscard]] Colour faded(double to) const { return {hue, saturation, lightness, to}; }
};

namespace paints {
constexpr Colour white{0, 0, 1};
constexpr Colour ink{255, 0.3, 0.13};
constexpr Colour ivory{44, 0.75, 0.86};
constexpr Colour gold{46, 0.98, 0.56};
constexpr Colour wood{26, 0.45, 0.4};
}  // namespace paints

/// A frame of reference within the current one.
struct Placement {
  Point origin;
  double scale = 1;
  double angle = 0;
};

/// A square picture being painted. Its first frame of reference runs from (0, 0) to (1, 1).
class Canvas {
 public:
  using Drawing = std::function<void()>;

  explicit Canvas(int side);

  void fill(const Outline& shape, Colour colour);

  /// Fills with a blend from the shape's top to its bottom.
  void blend(const Outline& shape, Colour top, Colour bottom);

  /// An oval of colour that fades to nothing at its rim.
  void glow(Point centre, double half_width, double half_height, Colour colour);

  /// An open line with round ends.
  void line(const Outline& points, double width, Colour colour);

  /// A rounded, outlined object lit from above. `markings` are painted on it, under the light and shade.
  void solid(const Outline& shape, Colour colour, const Drawing& markings = {});

  /// Runs `drawing` with paint kept inside `shape`.
  void within(const Outline& shape, const Drawing& drawing);

  /// Runs `drawing` in another frame of reference.
  void placed(const Placement& placement, const Drawing& drawing);

  /// Runs `drawing`, then runs it again with left and right swapped.
  void on_both_sides(const Drawing& drawing);

  [[nodiscard]] Image image() const;

 private:
  std::unique_ptr<_cairo, void (*)(_cairo*)> context_;
};

}  // namespace fieldmark
