#pragma once

#include "fieldmark/base/random.hpp"
#include "fieldmark/demo/canvas.hpp"
#include "fieldmark/demo/traits.hpp"

namespace fieldmark {

/// One creature being drawn. The origin is the middle of its body, which reaches about 1 in each direction.
///
/// All that is not a trait varies smoothly, since a choice among a few looks would plant subclasses. No
/// expression may make two random draws, except in braces: compilers order the rest differently.
struct Figure {
  Canvas& canvas;
  Random& random;
  const Kind& kind;
  Colour skin;
  double half_width;
  double half_height;
  double pear;        ///< How much wider the hips are than the head.
  double squareness;  ///< 0 for an oval.
  double leg_length;
  double turn;  ///< How far the face looks to the right.

  [[nodiscard]] bool has(Trait trait) const { return kind.contains(trait); }
  [[nodiscard]] bool has_wings() const {
    return has(Trait::bat_wings) || has(Trait::butterfly_wings) || has(Trait::feathered_wings);
  }

  /// The body's outline in the direction of `angle`.
  [[nodiscard]] Point edge(double angle) const;

  /// The level of the ground.
  [[nodiscard]] double floor() const { return half_height + leg_length; }
};

// The parts, from back to front.

void draw_wings(const Figure& figure);
void draw_legs(const Figure& figure);
void draw_arms(const Figure& figure);

/// Horns, ears and all else that grows from behind the head.
void draw_head_growths(const Figure& figure);

/// The body with its coat and pattern.
void draw_body(const Figure& figure);

/// Hats and neckwear.
void draw_clothes(const Figure& figure);

void draw_face(const Figure& figure);

}  // namespace fieldmark
