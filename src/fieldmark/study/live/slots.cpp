#include "fieldmark/study/live/slots.hpp"

#include <algorithm>

#include "fieldmark/data/text.hpp"
#include "fieldmark/marks/grounding.hpp"

namespace fieldmark {
namespace {

/// With no capitals, and no article in front.
std::string bare(std::string_view text) {
  std::string words = folded(text);
  for (const std::string_view article : {"a ", "an ", "the "}) {
    if (words.starts_with(article)) return words.substr(article.size());
  }
  return words;
}

/// The phrase of the subject, or of the context, that says the same; -1 if there is none.
int same_phrase(const PhraseBank& bank, int subject, const std::string& words) {
  for (int phrase = 0; phrase < bank.size(); ++phrase) {
    const int owner = bank.slot_of(phrase).subject;
    if ((owner == subject || owner == BankSlot::any_subject) && bank[phrase].role != Phrase::Role::rival &&
        bare(bank[phrase].text) == words)
      return phrase;
  }
  return -1;
}

/// A slot whose first phrase is the typed one.
Slot slot_for(const TypedPhrase& typed, int subject, const PhraseBank& bank) {
  const std::string text = folded(typed.text);
  const std::vector<Slot> grounded = ground({.phrases = {text}}, subject, bank);
  Slot slot = grounded.empty() ? Slot() : grounded.front();
  if (grounded.empty()) (can_be_judged(text) ? slot.values : slot.rivals).push_back(text);
  for (const auto& alternative : typed.alternatives) {
    const std::string rival = folded(alternative);
    if (rival != text && std::ranges::count(slot.rivals, rival) == 0) slot.rivals.push_back(rival);
  }
  if (typed.as_written) slot.prompt = "{}";
  return slot;
}

}  // namespace

std::vector<int> place_phrase(const TypedPhrase& typed, PhraseBank& bank, int subjects) {
  std::vector<int> phrases(subjects, -1);
  for (int subject = 0; subject < subjects && !typed.as_written; ++subject)
    phrases[subject] = same_phrase(bank, subject, bare(typed.text));
  if (std::ranges::max(phrases) >= 0) return phrases;
  for (int subject = 0; subject < subjects; ++subject) {
    phrases[subject] = bank.size();
    bank.add_proposals({{slot_for(typed, subject, bank), subject}});
  }
  return phrases;
}

}  // namespace fieldmark
