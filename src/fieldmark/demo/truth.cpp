#include "fieldmark/demo/truth.hpp"

#include <algorithm>

namespace fieldmark {
namespace {

Json slot_truth(const DrawnClass& drawn, std::string_view slot) {
  Json truth{{"slot", slot}, {"text", ""}, {"acceptable", Json::array()}, {"planted", false}};
  std::multiset<Trait> traits;
  for (const Kind& kind : drawn.kinds) traits.insert(kind.begin(), kind.end());
  for (const Trait trait : Kind(traits.begin(), traits.end())) {
    const TraitWords words = words_of(trait);
    if (words.slot != slot) continue;
    truth["acceptable"].push_back(words.text);
    if (traits.count(trait) == drawn.kinds.size()) truth["text"] = words.text;
    if (std::ranges::count(drawn.planted, trait) > 0) truth["planted"] = true;
  }
  return truth;
}

Json phrases_of(const Kind& kind) {
  Json phrases = Json::array();
  for (const Trait trait : kind) phrases.push_back(words_of(trait).text);
  return phrases;
}

Json class_truth(const DrawnClass& drawn) {
  Json truth{{"name", drawn.name},
             {"backdrop", phrase_of(drawn.backdrop)},
             {"tied", drawn.backdrop != Backdrop::meadow}};
  for (const Kind& kind : drawn.kinds) truth["kinds"].push_back(phrases_of(kind));
  for (const std::string_view slot : creature_slots()) truth["traits"].push_back(slot_truth(drawn, slot));
  return truth;
}

}  // namespace

Json truth_of(const DrawnSetOptions& options, const std::vector<DrawnClass>& classes) {
  Json truth{{"format", 1},
             {"seed", options.seed},
             {"per_class", options.per_class},
             {"hidden_kinds", options.hidden_kinds},
             {"tied_backdrop", options.tied_backdrop}};
  for (const DrawnClass& drawn : classes) truth["classes"].push_back(class_truth(drawn));
  for (const DrawnClass& drawn : classes)
    for (int image = 0; image < options.per_class; ++image)
      truth["images"].push_back(
          {{"path", drawn.path_of(image)}, {"label", drawn.name}, {"kind", drawn.kind_of(image)}});
  return truth;
}

}  // namespace fieldmark
