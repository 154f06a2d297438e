#include "fieldmark/marks/mutators.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "fieldmark/marks/mutation.hpp"
#include "fieldmark/marks/prompts.hpp"

namespace fieldmark {
namespace {

// About the share of the paper's generations that its pre-training took.
constexpr double pretraining_share = 0.4;

class LexiconMutator {
 public:
  LexiconMutator(const std::vector<Subject>& subjects, int mutants)
      : pool_(phrase_pool(subjects)), mutants_(mutants) {
    for (const Subject& subject : subjects) {
      for (const Slot& slot : subject.slots) relate(slot);
    }
  }

  std::vector<std::vector<PhraseList>> operator()(std::span<const Lineage> lineages) const {
    std::vector<std::vector<PhraseList>> mutants(lineages.size(), std::vector<PhraseList>(mutants_));
    for (std::size_t index = 0; index < lineages.size(); ++index) {
      Random random(lineages[index].seed);
      for (PhraseList& mutant : mutants[index]) mutant = mutant_of(lineages[index].lists, random);
    }
    return mutants;
  }

 private:
  /// A value's relatives are the slot's other values and its own qualified forms, which share them.
  void relate(const Slot& slot) {
    for (const std::string& value : slot.values) {
      PhraseList forms{slot.text_for(value)};
      for (const auto& qualifier : qualifiers_for(slot, value))
        forms.push_back(slot.text_for(fmt::format("{} {}", qualifier, value)));
      PhraseList family = forms;
      for (const std::string& other : slot.values) family.push_back(slot.text_for(other));
      for (const std::string& form : forms) relatives_.try_emplace(form, family);
    }
  }

  /// Each list is half as likely as the next better one.
  static const PhraseList& favourite(const std::vector<PhraseList>& lists, Random& random) {
    std::size_t place = lists.size() - 1;
    while (place > 0 && random.below(2) == 0) --place;
    return lists[place];
  }

  [[nodiscard]] PhraseList mutant_of(const std::vector<PhraseList>& lists, Random& random) const {
    PhraseList mutant = favourite(lists, random);
    for (int changes = random.below(4) == 0 ? 2 : 1; changes > 0; --changes) {
      std::string& phrase = mutant[random.below(mutant.size())];
      const auto family = relatives_.find(phrase);
      const int move = random.below(4);
      const PhraseList* source = move == 0 ? &lists[random.below(lists.size())] : &pool_;
      if (move == 1 && family != relatives_.end()) source = &family->second;
      const std::string& next = (*source)[random.below(source->size())];
      if (std::ranges::count(mutant, next) == 0) phrase = next;
    }
    return mutant;
  }

  PhraseList pool_;
  std::map<std::string, PhraseList> relatives_;
  int mutants_;
};

}  // namespace

ListMutator llm_mutator(Adviser& adviser, const std::string& subject, int mutants) {
  return [&adviser, subject, mutants](std::span<const Lineage> lineages) {
    std::vector<ChatQuestion> questions;
    questions.reserve(lineages.size());
    for (const Lineage& lineage : lineages)
      questions.emplace_back(mutation_question(lineage, subject, mutants)).seed = lineage.seed;
    const auto advice = adviser.consult(questions, lineages.front().is_pretraining() ? pretraining_share : 1);
    std::vector<std::vector<PhraseList>> lists(advice.size());
    for (std::size_t index = 0; index < advice.size(); ++index) {
      const auto length = static_cast<int>(lineages[index].lists.back().size());
      for (const PhraseGroups& answer : advice[index]) lists[index].push_back(final_list(answer, length));
    }
    return lists;
  };
}

ListMutator lexicon_mutator(const std::vector<Subject>& subjects, int mutants) {
  return LexiconMutator(subjects, mutants);
}

PhraseList phrase_pool(const std::vector<Subject>& subjects) {
  std::set<std::string> phrases;
  for (const Subject& subject : subjects) {
    for (const Slot& slot : subject.slots) {
      if (slot.kind != MarkKind::feature) continue;
      for (const std::string& value : slot.values) phrases.insert(slot.text_for(value));
    }
  }
  return {phrases.begin(), phrases.end()};
}

}  // namespace fieldmark
