#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

namespace fieldmark {

/// What a drawn creature can have. Without one in a slot, it has the slot's plain default.
// clang-format off
enum class Trait : std::uint8_t {
  red, orange, yellow, green, blue, purple, pink, brown, grey,
  spots, stripes, stars,
  horns, long_ears, antennae, antlers, crown, top_hat,
  bat_wings, butterfly_wings, feathered_wings,
  fur, spikes,
  one_eye, glasses, sunglasses,
  sharp_teeth, moustache,
  tentacles,
  scarf,
};
// clang-format on

/// One kind of creature: a colour, and at most one trait in each other slot.
using Kind = std::set<Trait>;

/// A trait as lexicon/subjects/creature.json prints it.
struct TraitWords {
  std::string_view slot;
  std::string_view text;
};

TraitWords words_of(Trait trait);

/// The slots of the lexicon's creature, in its order.
std::vector<std::string_view> creature_slots();

/// The body colours, in the order of the colour wheel and then the dull ones.
std::vector<Trait> colour_traits();

/// Every trait that is not a colour.
std::vector<Trait> feature_traits();

/// The kind's body colour.
inline Trait colour_of(const Kind& kind) { return *kind.begin(); }

/// Where a creature stands. The meadow is everyone's; a class can be tied to any of the others.
enum class Backdrop : std::uint8_t { meadow, snow, sand, water, indoors };

/// The backdrop as the lexicon's context slot prints it.
std::string_view phrase_of(Backdrop backdrop);

}  // namespace fieldmark
