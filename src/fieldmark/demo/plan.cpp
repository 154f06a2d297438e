#include <algorithm>
#include <map>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/demo/drawn_set.hpp"

namespace fieldmark {
namespace {

constexpr int most_classes = 1000;

/// How many classes have each trait.
using Uses = std::map<Trait, int>;

char random_letter(std::string_view letters, Random& random) { return letters[random.below(letters.size())]; }

/// Three syllables and an ending: too long to spell a common word by chance.
std::string random_name(Random& random) {
  std::string name;
  for (const std::string_view letters :
       {"bdfglmptvz", "aeiou", "blmrvz", "aeiou", "bdklmnz", "aiou", "klmnx"})
    name += random_letter(letters, random);
  return name;
}

std::string fresh_name(const std::vector<DrawnClass>& classes, Random& random) {
  std::string name = random_name(random);
  while (std::ranges::count(classes, name, &DrawnClass::name) > 0) name = random_name(random);
  return name;
}

bool has_room_for(const Kind& kind, Trait feature) {
  return std::ranges::none_of(kind,
                              [&](Trait trait) { return words_of(trait).slot == words_of(feature).slot; });
}

/// The features that `kind` has a free slot for, the least used first.
std::vector<Trait> features_for(const Kind& kind, Uses& uses, Random& random) {
  std::vector<Trait> features = feature_traits();
  std::erase_if(features, [&](Trait feature) { return !has_room_for(kind, feature); });
  random.shuffle(features);
  std::ranges::stable_sort(features, {}, [&](Trait feature) { return uses[feature]; });
  return features;
}

/// A colour and two features, in a combination that is not yet taken. More features would be read less well.
Kind fresh_kind(Trait colour, const std::set<Kind>& taken, Uses& uses, Random& random) {
  for (const Trait first : features_for({colour}, uses, random))
    for (const Trait second : features_for({colour, first}, uses, random))
      if (Kind kind{colour, first, second}; !taken.contains(kind)) return kind;
  throw Error("cannot plan more than {} distinct classes", taken.size());
}

Trait colour_after(Trait colour, int steps) {
  const std::vector<Trait> colours = colour_traits();
  return colours[(static_cast<std::size_t>(colour) + steps) % colours.size()];
}

std::vector<DrawnClass> distinct_classes(int count, Uses& uses, Random& random) {
  const auto first_colour = static_cast<Trait>(random.below(colour_traits().size()));
  std::vector<DrawnClass> classes;
  std::set<Kind> taken;
  for (int index = 0; index < count; ++index) {
    // Pairs share a colour, and the next pair skips the hue next to it. An odd palette is still used in full.
    const Kind kind = fresh_kind(colour_after(first_colour, index - (index % 2)), taken, uses, random);
    taken.insert(kind);
    for (const Trait trait : kind) ++uses[trait];
    classes.push_back({fresh_name(classes, random), {kind}});
  }
  return classes;
}

/// Two kinds that keep the features of `kind`, and differ in colour and in a further feature each.
std::vector<Kind> two_kinds_of(const Kind& kind, Uses& uses, Random& random) {
  Kind recoloured = kind;
  recoloured.erase(colour_of(kind));
  recoloured.insert(colour_after(colour_of(kind), 3));
  ++uses[colour_of(recoloured)];
  std::vector<Kind> kinds{kind, recoloured};
  const std::vector<Trait> features = features_for(kind, uses, random);
  for (const int index : {0, 1}) {
    kinds[index].insert(features[index]);
    ++uses[features[index]];
  }
  return kinds;
}

std::vector<Trait> planted_traits(const DrawnClass& drawn, const Uses& uses, int classes) {
  std::vector<Trait> planted;
  std::ranges::set_intersection(drawn.kinds.front(), drawn.kinds.back(), std::back_inserter(planted));
  std::erase_if(planted, [&](Trait trait) { return 2 * (uses.at(trait) - 1) >= classes - 1; });
  return planted;
}

}  // namespace

void DrawnSetOptions::check() const {
  if (classes < 2 || classes > most_classes)
    throw UsageError("a drawn set needs from 2 to {} classes, not {}", most_classes, classes);
  if (const int fewest = hidden_kinds ? 2 : 1; per_class < fewest)
    throw UsageError("a drawn set needs {} or more images a class, not {}", fewest, per_class);
}

std::vector<DrawnClass> plan_set(const DrawnSetOptions& options) {
  options.check();
  Random random(options.seed);
  Uses uses;
  std::vector<DrawnClass> classes = distinct_classes(options.classes, uses, random);
  // Chosen whether or not they are used, so that each switch changes one class and nothing else.
  const int hiding = random.below(classes.size());
  const int tied = (hiding + 1 + random.below(classes.size() - 1)) % options.classes;
  const auto backdrop = static_cast<Backdrop>(1 + random.below(static_cast<std::size_t>(Backdrop::indoors)));
  if (options.tied_backdrop) classes[tied].backdrop = backdrop;
  if (options.hidden_kinds) classes[hiding].kinds = two_kinds_of(classes[hiding].kinds[0], uses, random);
  for (DrawnClass& drawn : classes) drawn.planted = planted_traits(drawn, uses, options.classes);
  return classes;
}

}  // namespace fieldmark
