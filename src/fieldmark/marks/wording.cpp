#include "fieldmark/marks/wording.hpp"

#include <algorithm>

namespace fieldmark {

std::vector<Wording> reword(const PhraseBank& bank, const SelectionRules& rules, bool as_written,
                            int budget) {
  std::vector<float> merits(bank.size());
  for (const auto& candidates : rules.candidates) {
    for (const auto& [phrase, merit] : candidates) merits[phrase] += merit;
  }
  Rows phrases = all_rows(bank.size());
  std::erase_if(phrases, [&](int phrase) {
    return merits[phrase] == 0 || bank.slot_of(phrase).kind == MarkKind::context;
  });
  std::ranges::stable_sort(phrases, std::greater(), [&](int phrase) { return merits[phrase]; });

  std::vector<Wording> wordings;
  for (const int phrase : phrases) {
    if (bank[phrase].text != bank[phrase].prompt) wordings.push_back({phrase, bank[phrase].text});
    if (!as_written) wordings.push_back({phrase, "a close up photo of " + bank[phrase].prompt});
  }
  wordings.resize(std::min<std::size_t>(wordings.size(), budget));
  return wordings;
}

SelectionRules with_wordings(SelectionRules rules, const std::vector<Wording>& wordings, int first) {
  std::vector<int> phrases(wordings.size());
  std::ranges::transform(wordings, phrases.begin(), &Wording::phrase);
  const std::vector<Rows> of_phrase = rows_by_group(phrases, first);
  for (auto& candidates : rules.candidates) {
    for (const auto& [phrase, merit] : std::vector(candidates)) {
      for (const int wording : of_phrase[phrase]) candidates.push_back({first + wording, merit});
    }
  }
  rules.clash = [clash = rules.clash, phrases, first](int one, int other) {
    return clash(one < first ? one : phrases[one - first], other < first ? other : phrases[other - first]);
  };
  return rules;
}

}  // namespace fieldmark
