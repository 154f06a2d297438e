#include "fieldmark/marks/proposals.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <set>

#include "fieldmark/marks/grounding.hpp"
#include "fieldmark/marks/prompts.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t pairs_in_a_round = 6;
constexpr int questions_about_a_pair = 4;
constexpr std::size_t slots_from_an_answer = 8;

std::uint32_t next_seed(Random& random) { return random.below(std::numeric_limits<int>::max()); }

PhraseGroups groups_in(const std::vector<PhraseGroups>& answers) {
  PhraseGroups groups = answers.empty() ? PhraseGroups() : answers.front();
  groups.resize(std::min(groups.size(), slots_from_an_answer));
  return groups;
}

std::vector<ScoredPhrase> highest(std::vector<ScoredPhrase> phrases, std::size_t count,
                                  const std::function<float(const ScoredPhrase&)>& worth) {
  std::ranges::stable_sort(phrases, std::greater(), worth);
  phrases.resize(std::min(phrases.size(), count));
  return phrases;
}

float gap(const ScoredPhrase& phrase) { return std::abs(phrase.first - phrase.second); }

/// The model is shown what fits both classes and what parts them best, and then its own best and latest
/// tries.
ChatQuestion question_about(const Confusion& pair, const PhraseBank& bank, const Support& support) {
  constexpr std::size_t shown = 12;
  std::vector<ScoredPhrase> listed;
  std::vector<ScoredPhrase> proposed;
  for (int phrase = bank.size() - 1; phrase >= 0; --phrase) {
    const BankSlot& slot = bank.slot_of(phrase);
    if (slot.subject != pair.subject || slot.kind != MarkKind::feature ||
        bank[phrase].role == Phrase::Role::rival)
      continue;
    (slot.proposed ? proposed : listed)
        .push_back(
            {bank[phrase].text, support.share(pair.label, phrase), support.share(pair.taken_for, phrase)});
  }
  const auto joined = [](std::vector<ScoredPhrase> phrases, const std::vector<ScoredPhrase>& more) {
    for (const ScoredPhrase& phrase : more) {
      if (std::ranges::count(phrases, phrase.text, &ScoredPhrase::text) == 0) phrases.push_back(phrase);
    }
    return phrases;
  };
  const auto shared = [](const ScoredPhrase& phrase) { return std::min(phrase.first, phrase.second); };
  const auto in_order = [](const ScoredPhrase& /*phrase*/) { return 0.0F; };
  return pair_question(bank.first_slot_of(pair.subject).subject_name,
                       joined(highest(listed, shown, gap), highest(listed, shown / 2, shared)),
                       joined(highest(proposed, shown, gap), highest(proposed, 2 * shown, in_order)));
}

void add_slot(std::vector<UserPhrase>& rows, const PhraseGroup& group) {
  constexpr std::size_t most_values = 12;
  std::vector<std::string> values = group.phrases;
  std::erase_if(values, [&](const std::string& value) {
    const auto is_it = [&](const UserPhrase& row) { return !row.rival && row.text == value; };
    return !can_be_judged(value) || std::ranges::any_of(rows, is_it);
  });
  if (values.size() < 2) return;
  values.resize(std::min(values.size(), most_values));
  // Two lists under one name would be read back as one slot.
  const std::string stem = group.name.empty() ? "trait" : group.name;
  std::string slot = stem;
  for (int number = 2; std::ranges::count(rows, slot, &UserPhrase::slot) > 0; ++number)
    slot = fmt::format("{} {}", stem, number);
  const std::vector<std::string> rivals = rivals_for(values);
  rows.reserve(rows.size() + values.size() + rivals.size());
  for (const std::string& value : values) rows.push_back({value, slot});
  for (const std::string& rival : rivals) rows.push_back({rival, slot, true});
}

}  // namespace

std::vector<UserPhrase> write_slots(Adviser& adviser, const std::string& subject, std::uint64_t seed) {
  Random random(seed, 1);
  std::vector<ChatQuestion> questions = slot_questions(subject);
  for (ChatQuestion& question : questions) question.seed = next_seed(random);
  std::vector<UserPhrase> rows;
  for (const auto& answers : adviser.consult(questions)) {
    for (const PhraseGroup& group : groups_in(answers)) add_slot(rows, group);
  }
  return rows;
}

std::vector<Confusion> Proposer::choose_pairs(const std::vector<Confusion>& confusions) {
  std::vector<Confusion> chosen;
  std::set<std::pair<int, int>> seen;
  for (const Confusion& confusion : confusions) {
    const std::pair<int, int> pair = std::minmax(confusion.label, confusion.taken_for);
    if (chosen.size() < pairs_in_a_round && seen.insert(pair).second &&
        times_asked_[pair]++ < questions_about_a_pair) {
      chosen.push_back(confusion);
    }
  }
  return chosen;
}

std::vector<BankSlot> Proposer::propose(const PhraseBank& bank, const Support& support,
                                        const std::vector<Confusion>& confusions) {
  const std::vector<Confusion> pairs = choose_pairs(confusions);
  std::vector<ChatQuestion> questions;
  questions.reserve(pairs.size());
  for (const Confusion& pair : pairs)
    questions.emplace_back(question_about(pair, bank, support)).seed = next_seed(random_);
  const auto advice = adviser_->consult(questions);

  std::vector<BankSlot> slots;
  std::set<std::pair<int, std::string>> offered;
  for (std::size_t index = 0; index < advice.size(); ++index) {
    const int subject = pairs[index].subject;
    for (const PhraseGroup& group : groups_in(advice[index])) {
      for (Slot& slot : ground(group, subject, bank)) {
        // A phrase that another pair has brought already stays only as a rival.
        for (const std::string& value : std::exchange(slot.values, {}))
          (offered.emplace(subject, value).second ? slot.values : slot.rivals).push_back(value);
        if (!slot.values.empty()) slots.push_back({slot, subject});
      }
    }
  }
  return slots;
}

}  // namespace fieldmark
