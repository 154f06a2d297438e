#include "fieldmark/demo/traits.hpp"

#include <algorithm>
#include <array>

namespace fieldmark {
namespace {

struct Entry {
  Trait trait;
  TraitWords words;
};

constexpr std::string_view colour_slot = "body colour";

constexpr auto entries = std::to_array<Entry>({
    {Trait::red, {colour_slot, "a red body"}},
    {Trait::orange, {colour_slot, "an orange body"}},
    {Trait::yellow, {colour_slot, "a yellow body"}},
    {Trait::green, {colour_slot, "a green body"}},
    {Trait::blue, {colour_slot, "a blue body"}},
    {Trait::purple, {colour_slot, "a purple body"}},
    {Trait::pink, {colour_slot, "a pink body"}},
    {Trait::brown, {colour_slot, "a brown body"}},
    {Trait::grey, {colour_slot, "a grey body"}},
    {Trait::spots, {"body pattern", "polka dots"}},
    {Trait::stripes, {"body pattern", "stripes"}},
    {Trait::stars, {"body pattern", "stars"}},
    {Trait::horns, {"head feature", "horns"}},
    {Trait::long_ears, {"head feature", "rabbit ears"}},
    {Trait::antennae, {"head feature", "antennae"}},
    {Trait::antlers, {"head feature", "antlers"}},
    {Trait::crown, {"head feature", "a crown"}},
    {Trait::top_hat, {"head feature", "a top hat"}},
    {Trait::bat_wings, {"wings", "bat wings"}},
    {Trait::butterfly_wings, {"wings", "butterfly wings"}},
    {Trait::feathered_wings, {"wings", "feathered wings"}},
    {Trait::fur, {"coat", "shaggy fur"}},
    {Trait::spikes, {"coat", "spikes"}},
    {Trait::one_eye, {"eyes", "one big eye"}},
    {Trait::glasses, {"eyes", "glasses"}},
    {Trait::sunglasses, {"eyes", "sunglasses"}},
    {Trait::sharp_teeth, {"mouth", "a toothy grin"}},
    {Trait::moustache, {"mouth", "a moustache"}},
    {Trait::tentacles, {"legs", "tentacles"}},
    {Trait::scarf, {"clothing", "a scarf"}},
});

std::vector<Trait> select_traits(bool colours) {
  std::vector<Trait> traits;
  for (const Entry& entry : entries)
    if ((entry.words.slot == colour_slot) == colours) traits.push_back(entry.trait);
  return traits;
}

}  // namespace

TraitWords words_of(Trait trait) { return std::ranges::find(entries, trait, &Entry::trait)->words; }

std::vector<std::string_view> creature_slots() {
  std::vector<std::string_view> slots;
  for (const Entry& entry : entries)
    if (slots.empty() || slots.back() != entry.words.slot) slots.push_back(entry.words.slot);
  return slots;
}

std::vector<Trait> colour_traits() { return select_traits(true); }

std::vector<Trait> feature_traits() { return select_traits(false); }

std::string_view phrase_of(Backdrop backdrop) {
  constexpr std::array phrases{"on grass", "on snow", "on sand", "under water", "indoors"};
  return phrases.at(static_cast<std::size_t>(backdrop));
}

}  // namespace fieldmark
