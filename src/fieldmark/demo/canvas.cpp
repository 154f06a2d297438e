#include "fieldmark/demo/canvas.hpp"

#include <cairo.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

using Pattern = std::unique_ptr<cairo_pattern_t, decltype(&cairo_pattern_destroy)>;
using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

constexpr double outline_width = 0.034;

struct Stop {
  double offset;
  Colour colour;
};

struct Bounds {
  Point low;
  Point high;
};

/// One channel of the HSL colour; `phase` is 0 for red, 8 for green and 4 for blue.
double channel(Colour colour, int phase) {
  const double sector = std::fmod(phase + 12 + (colour.hue / 30), 12);
  const double reach = colour.saturation * std::min(colour.lightness, 1 - colour.lightness);
  return colour.lightness - (reach * std::clamp(std::min(sector - 3, 9 - sector), -1.0, 1.0));
}

void use_colour(cairo_t* context, Colour colour) {
  cairo_set_source_rgba(context, channel(colour, 0), channel(colour, 8), channel(colour, 4), colour.opacity);
}

void use_gradient(cairo_t* context, const Pattern& gradient, std::initializer_list<Stop> stops) {
  for (const auto& [offset, colour] : stops)
    cairo_pattern_add_color_stop_rgba(gradient.get(), offset, channel(colour, 0), channel(colour, 8),
                                      channel(colour, 4), colour.opacity);
  cairo_set_source(context, gradient.get());
}

/// A gradient from `focus`, a point of the unit disc, to the rim of the oval that fits `bounds`.
Pattern oval_gradient(const Bounds& bounds, Point focus, double reach) {
  const Point centre = (bounds.low + bounds.high) * 0.5;
  const Point half = bounds.high - centre;
  Pattern gradient(cairo_pattern_create_radial(focus.x, focus.y, 0, focus.x / 3, focus.y / 3, reach),
                   cairo_pattern_destroy);
  const cairo_matrix_t to_disc{1 / half.x, 0, 0, 1 / half.y, -centre.x / half.x, -centre.y / half.y};
  cairo_pattern_set_matrix(gradient.get(), &to_disc);
  return gradient;
}

Bounds bounds_of(const Outline& shape) {
  const auto [left, right] = std::ranges::minmax(shape, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(shape, {}, &Point::y);
  return {{left.x, top.y}, {right.x, bottom.y}};
}

void trace(cairo_t* context, const Outline& shape) {
  cairo_new_path(context);
  for (const Point point : shape) cairo_line_to(context, point.x, point.y);
}

void stroke(cairo_t* context, double width, Colour colour) {
  use_colour(context, colour);
  cairo_set_line_width(context, width);
  cairo_stroke(context);
}

cairo_t* new_context(int side) {
  const Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, side, side), cairo_surface_destroy);
  return cairo_create(surface.get());
}

}  // namespace

Canvas::Canvas(int side) : context_(new_context(side), cairo_destroy) {
  cairo_scale(context_.get(), side, side);
  cairo_set_line_cap(context_.get(), CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(context_.get(), CAIRO_LINE_JOIN_ROUND);
}

void Canvas::fill(const Outline& shape, Colour colour) {
  trace(context_.get(), shape);
  use_colour(context_.get(), colour);
  cairo_fill(context_.get());
}

void Canvas::blend(const Outline& shape, Colour top, Colour bottom) {
  const auto [low, high] = bounds_of(shape);
  trace(context_.get(), shape);
  use_gradient(context_.get(), {cairo_pattern_create_linear(0, low.y, 0, high.y), cairo_pattern_destroy},
               {{0, top}, {1, bottom}});
  cairo_fill(context_.get());
}

void Canvas::glow(Point centre, double half_width, double half_height, Colour colour) {
  const Outline rim = oval(centre, half_width, half_height);
  trace(context_.get(), rim);
  use_gradient(context_.get(), oval_gradient(bounds_of(rim), {}, 1),
               {{0, colour}, {0.5, colour.faded(colour.opacity * 0.7)}, {1, colour.faded(0)}});
  cairo_fill(context_.get());
}

void Canvas::line(const Outline& points, double width, Colour colour) {
  trace(context_.get(), points);
  stroke(context_.get(), width, colour);
}

void Canvas::solid(const Outline& shape, Colour colour, const Drawing& markings) {
  fill(shape, colour);
  if (markings) within(shape, markings);
  const Colour light = colour.lighter(0.8);
  const Colour shade = colour.darker(0.68);
  trace(context_.get(), shape);
  cairo_close_path(context_.get());
  use_gradient(
      context_.get(), oval_gradient(bounds_of(shape), {-0.3, -0.6}, 1.3),
      {{0, light.faded(0.42)}, {0.45, light.faded(0)}, {0.62, shade.faded(0)}, {1, shade.faded(0.45)}});
  cairo_fill_preserve(context_.get());
  stroke(context_.get(), outline_width, shade);
}

void Canvas::within(const Outline& shape, const Drawing& drawing) {
  placed({}, [&] {
    trace(context_.get(), shape);
    cairo_clip(context_.get());
    drawing();
  });
}

void Canvas::placed(const Placement& placement, const Drawing& drawing) {
  cairo_save(context_.get());
  cairo_translate(context_.get(), placement.origin.x, placement.origin.y);
  cairo_scale(context_.get(), placement.scale, placement.scale);
  cairo_rotate(context_.get(), placement.angle);
  drawing();
  cairo_restore(context_.get());
}

void Canvas::on_both_sides(const Drawing& drawing) {
  drawing();
  placed({}, [&] {
    cairo_scale(context_.get(), -1, 1);
    drawing();
  });
}

Image Canvas::image() const {
  // cairo keeps its first failure and ignores all drawing after it, so one check covers every call.
  if (const cairo_status_t status = cairo_status(context_.get()); status != CAIRO_STATUS_SUCCESS)
    throw Error("cannot draw a picture: {}", cairo_status_to_string(status));
  cairo_surface_t* surface = cairo_get_target(context_.get());
  cairo_surface_flush(surface);
  const int side = cairo_image_surface_get_width(surface);
  // A pixel is a native-endian word, 0x00RRGGBB, so rows need no padding.
  std::vector<std::uint32_t> words(static_cast<std::size_t>(side) * side);
  std::memcpy(words.data(), cairo_image_surface_get_data(surface), words.size() * sizeof(std::uint32_t));
  Image image{side, side};
  image.pixels.reserve(words.size() * 3);
  for (const std::uint32_t word : words)
    for (const int shift : {16, 8, 0}) image.pixels.push_back(static_cast<std::uint8_t>(word >> shift));
  return image;
}

}  // namespace fieldmark
