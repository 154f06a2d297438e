#include "fieldmark/marks/mutation.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/base/parallel.hpp"

namespace fieldmark {
namespace {

/// Mutants that compete with each other, and so are encoded together or not at all.
using Family = std::vector<Phrase>;

Family qualified(const PhraseBank& bank, int parent) {
  Family family;
  for (const auto& qualifier : qualifiers_for(bank.slot_of(parent), bank[parent].value)) {
    family.push_back(bank.mutant(bank[parent].slot, qualifier + " " + bank[parent].value, {parent}));
  }
  return family;
}

Family joined(const PhraseBank& bank, int one, int other) {
  const auto [first, second] = std::minmax(one, other);
  return {bank.mutant(bank[first].slot, bank[first].value + " and " + bank[second].value, {first, second})};
}

/// The values of `slot` with the same words as `phrases`; fewer if it lacks some.
std::vector<int> counterparts(const PhraseBank& bank, const std::vector<int>& phrases, const BankSlot& slot) {
  std::vector<int> found;
  for (const int value : slot.phrases) {
    const auto same = [&](int phrase) { return bank[phrase].value == bank[value].value; };
    if (std::ranges::any_of(phrases, same)) found.push_back(value);
  }
  return found;
}

/// The same colours on each other part, and on the whole subject.
std::vector<Family> moved(const PhraseBank& bank, const Support& support, int label, int mutant) {
  std::vector<Family> families;
  for (const BankSlot& slot : bank.slots()) {
    if (!slot.colour || slot.subject != bank.slot_of(mutant).subject) continue;
    const auto parents = counterparts(bank, bank[mutant].parents, slot);
    const auto holds = [&](int parent) { return support.holds(label, parent); };
    if (parents.size() != bank[mutant].parents.size() || std::ranges::none_of(parents, holds)) continue;
    families.push_back(parents.size() == 1 ? qualified(bank, parents[0])
                                           : joined(bank, parents[0], parents[1]));
  }
  return families;
}

std::vector<Family> offspring(const PhraseBank& bank, const Support& support, int label, int parent) {
  const BankSlot& slot = bank.slot_of(parent);
  if (bank[parent].role == Phrase::Role::rival || bank[parent].role == Phrase::Role::absence) return {};
  if (bank[parent].role == Phrase::Role::mutant) {
    return slot.colour ? moved(bank, support, label, parent) : std::vector<Family>();
  }
  std::vector<Family> families{qualified(bank, parent)};
  if (!slot.colour) return families;
  // A colour is joined with those that also win here now and then, or that hold for some part of the class.
  for (const int other : slot.phrases) {
    if (other == parent || bank[other].role != Phrase::Role::value) continue;
    const auto holds_there = [&](const BankSlot& there) {
      const auto same = counterparts(bank, {other}, there);
      return there.colour && there.subject == slot.subject && !same.empty() && support.holds(label, same[0]);
    };
    if (support.share(label, other) > 0.15F ||
        (slot.part.empty() && std::ranges::any_of(bank.slots(), holds_there))) {
      families.push_back(joined(bank, parent, other));
    }
  }
  return families;
}

std::vector<Family> proposals(const PhraseBank& bank, const Support& support, const Confusion& confusion) {
  Rows parents = all_rows(bank.size());
  std::erase_if(parents, [&](int phrase) {
    return bank.slot_of(phrase).subject != confusion.subject || !support.wins_enough(confusion.label, phrase);
  });
  std::ranges::stable_sort(parents, std::greater(), [&](int parent) {
    return 2 * support.share(confusion.label, parent) - support.share(confusion.taken_for, parent);
  });
  std::vector<Family> families;
  for (const int parent : parents) {
    for (Family& family : offspring(bank, support, confusion.label, parent)) {
      if (!family.empty() && !bank.has(family.front())) families.push_back(std::move(family));
    }
  }
  return families;
}

}  // namespace

std::vector<std::string> qualifiers_for(const Slot& slot, const std::string& value) {
  if (!slot.colour) return slot.qualifiers;
  const auto among = [&](std::initializer_list<std::string_view> colours) {
    return std::ranges::find(colours, value) != colours.end();
  };
  if (among({"grey", "brown"})) return {"dark", "pale"};
  if (among({"red", "orange", "yellow", "green", "blue", "purple", "pink"}))
    return {"dark", "pale", "bright"};
  return {};
}

std::vector<Phrase> mutate(const PhraseBank& bank, const Support& support,
                           const std::vector<Confusion>& confusions, int budget) {
  std::vector<std::vector<Family>> by_class(confusions.size());
  parallel_for(confusions.size(),
               [&](int place) { by_class[place] = proposals(bank, support, confusions[place]); });
  std::vector<std::pair<std::size_t, Family>> queue;  // Each with its turn.
  for (std::vector<Family>& families : by_class) {
    for (std::size_t turn = 0; turn < families.size(); ++turn)
      queue.emplace_back(turn, std::move(families[turn]));
  }
  std::ranges::stable_sort(queue, {}, [](const auto& entry) { return entry.first; });
  std::vector<Phrase> mutants;
  std::set<std::string> taken;
  for (const auto& [turn, family] : queue) {
    if (std::ssize(mutants) + std::ssize(family) > budget) break;
    if (taken.insert(family.front().prompt).second)
      mutants.insert(mutants.end(), family.begin(), family.end());
  }
  return mutants;
}

}  // namespace fieldmark
