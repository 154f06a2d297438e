#include "fieldmark/marks/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/marks/mutation.hpp"
#include "fieldmark/marks/proposals.hpp"
#include "fieldmark/marks/selection.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "fieldmark/marks/support.hpp"
#include "fieldmark/marks/wording.hpp"

namespace fieldmark {
namespace {

/// How much a phrase deserves to be a mark: more the further it sets the class apart, and more the less it
/// claims, since that makes it likelier to be true. 0 if it does not deserve to.
float merit(const PhraseBank& bank, int phrase, float contrast, const SearchOptions& options) {
  const Slot& slot = bank.slot_of(phrase);
  const Phrase::Role role = bank[phrase].role;
  // An absence is worth a word only beside classes that plainly have the thing.
  if (contrast <= std::max(options.least_contrast, role == Phrase::Role::absence ? 0.25F : 0)) return 0;
  return std::min(contrast / 0.6F, 1.0F) * (role == Phrase::Role::value ? 1 : 0.6F) *
         (slot.colour && !slot.part.empty() ? 0.8F : 1) *
         (slot.kind == MarkKind::context ? options.context_merit : 1);
}

/// The classes with the most probability lost first.
std::vector<Confusion> confusions(Matrix logits, const Examples& examples, const Vocabulary& vocabulary) {
  Matrix given = examples.class_means(softmax(std::move(logits)).transpose());
  given.diagonal().setZero();
  std::vector<Confusion> confused(examples.class_count);
  for (int label = 0; label < examples.class_count; ++label) {
    confused[label] = {.label = label, .subject = vocabulary.subject_of_class[label]};
    given.row(label).maxCoeff(&confused[label].taken_for);
  }
  const Vector lost = given.rowwise().sum();
  std::ranges::stable_sort(confused, std::greater(),
                           [&](const Confusion& confusion) { return lost[confusion.label]; });
  return confused;
}

class Search {
 public:
  Search(Witness whole, const Vocabulary& vocabulary, const Senses& senses, const SearchOptions& options,
         const SearchAids& aids, const Progress& progress)
      : vocabulary_(&vocabulary),
        senses_(&senses),
        options_(options),
        aids_(&aids),
        progress_(&progress),
        bank_(vocabulary, senses.phrases),
        witnesses_(std::move(whole), bank_, vocabulary, senses),
        support_(bank_, witnesses_, vocabulary.subject_of_class, static_cast<float>(options.strictness)),
        budget_(options.budget),
        found_{.context = audit_context(bank_, witnesses_)} {}

  /// The vocabulary as it is, two generations of mutants, a language model's proposals, and then other
  /// wordings of all that holds.
  FoundMarks run() {
    report(0);
    select(Generation::Stage::vocabulary);
    for (const int allowance : {budget_ / 4, budget_ / 8}) {
      ++steps_done_;
      if (!vocabulary_->fixed) breed(allowance);
    }
    ++steps_done_;
    if (aids_->adviser != nullptr) take_advice();
    if (const auto wordings = reword(bank_, rules_, vocabulary_->fixed, budget_); !wordings.empty()) {
      select(Generation::Stage::wording, wordings);
    } else {
      report(1);
    }
    found_.classifier = classifier();
    return found_;
  }

 private:
  [[nodiscard]] const Examples& examples() const { return witnesses_.whole().examples; }

  void report(double share_of_step) const {
    progress_->step({"Searching for marks", std::lround(25 * (steps_done_ + share_of_step)), 100});
  }

  /// The selection uses up the scores of all phrases, so those of the marks are worked out again.
  [[nodiscard]] Matrix logits() const {
    std::vector<Selected> renumbered = selected_;
    std::map<int, int> places;
    Rows used;
    for (Selected& marks : renumbered) {
      for (int& wording : marks.phrases) {
        const auto [place, is_new] = places.try_emplace(wording, used.size());
        if (is_new) used.push_back(wording);
        wording = place->second;
      }
    }
    return class_scores(renumbered, row_products(take_rows(vectors_, used), witnesses_.whole().vectors));
  }

  void breed(int allowance) {
    const auto mutants = mutate(bank_, support_, confused_, allowance);
    if (mutants.empty()) return;
    budget_ -= static_cast<int>(mutants.size());
    bank_.add(mutants);
    support_.follow_bank();
    select(Generation::Stage::mutation);
  }

  /// Generations of proposals, until they stop helping.
  void take_advice() {
    constexpr int most_rounds = 10;
    constexpr int patience = 2;
    constexpr int most_prompts = 3000;
    constexpr double clear_gain = 0.01;
    Proposer proposer(*aids_->adviser, options_.seed);
    const int limit = bank_.size() + most_prompts;
    for (int round = 0, idle = 0; round < most_rounds && idle < patience && bank_.size() < limit; ++round) {
      const double before = found_.history.back().loss;
      if (const auto slots = proposer.propose(bank_, support_, confused_); !slots.empty()) {
        bank_.add_proposals(slots);
        witnesses_.follow(bank_);
        support_.follow_bank();
        select(Generation::Stage::proposal);
      }
      idle = found_.history.back().loss < (1 - clear_gain) * before ? 0 : idle + 1;
      if (aids_->adviser->ran_out()) {
        found_.end = SearchEnd::budget;
        return;
      }
    }
  }

  /// One generation: chooses from the bank's prompts and `others`.
  void select(Generation::Stage stage, const std::vector<Wording>& others = {}) {
    wordings_.clear();
    for (int phrase = 0; phrase < bank_.size(); ++phrase) wordings_.push_back({phrase, bank_[phrase].prompt});
    wordings_.insert(wordings_.end(), others.begin(), others.end());
    std::vector<std::string> prompts(others.size());
    std::ranges::transform(others, prompts.begin(), &Wording::prompt);
    vectors_ = bank_.vectors();
    if (!others.empty()) append_rows(vectors_, senses_->phrases(prompts));
    Matrix scores = row_products(vectors_, witnesses_.whole().vectors);
    averages_.resize(scores.rows());
    const float total = examples().weights.sum();
    for (int wording = 0; wording < scores.rows(); ++wording)
      averages_[wording] = scores.row(wording).dot(examples().weights) / total;
    if (others.empty()) rules_ = rules();  // Other wordings leave the bank as it was.
    // The number of a language model's rounds is not known, so they count for nothing.
    const double worth = stage == Generation::Stage::proposal ? 0 : 1;
    selected_ = select_marks(std::move(scores), examples(), with_wordings(rules_, others, bank_.size()),
                             [&](double share) { report(worth * share); });
    Matrix reached = logits();
    found_.record(stage, static_cast<int>(wordings_.size()), reached, examples(), texts());
    if (others.empty()) confused_ = confusions(std::move(reached), examples(), *vocabulary_);
    if (aids_->checkpoint) aids_->checkpoint(classifier());
  }

  /// A context phrase may be a mark only of a class that the audit found it for, and not beside the user's
  /// own.
  [[nodiscard]] bool is_open(int label, int phrase) const {
    const BankSlot& slot = bank_.slot_of(phrase);
    if (bank_[phrase].role == Phrase::Role::rival) return false;
    if (slot.kind == MarkKind::feature) return slot.subject == vocabulary_->subject_of_class[label];
    const auto is_it = [&](const ContextFinding& found) {
      return found.label == label && found.phrase == phrase;
    };
    return !vocabulary_->fixed && std::ranges::any_of(found_.context, is_it);
  }

  [[nodiscard]] SelectionRules rules() const {
    SelectionRules rules{.marks = options_.marks,
                         .clash = [this](int first, int second) { return bank_.clash(first, second); }};
    rules.candidates.resize(examples().class_count);
    parallel_for(rules.candidates.size(), [&](int label) {
      for (int phrase = 0; phrase < bank_.size(); ++phrase) {
        if (!is_open(label, phrase) || !support_.holds(label, phrase)) continue;
        const float contrast = support_.share(label, phrase) - support_.share_elsewhere(label, phrase);
        if (const float worth = merit(bank_, phrase, contrast, options_); worth > 0)
          rules.candidates[label].push_back({phrase, worth});
      }
    });
    return rules;
  }

  [[nodiscard]] std::vector<std::vector<std::string>> texts() const {
    std::vector<std::vector<std::string>> texts(selected_.size());
    for (std::size_t label = 0; label < texts.size(); ++label) {
      for (const int wording : selected_[label].phrases)
        texts[label].push_back(bank_[wordings_[wording].phrase].text);
    }
    return texts;
  }

  [[nodiscard]] Mark mark(int label, int wording, float weight) const {
    const auto& [phrase, prompt] = wordings_[wording];
    return {.text = bank_[phrase].text,
            .slot = bank_.slot_of(phrase).name,
            .kind = bank_.slot_of(phrase).kind,
            .prompt = prompt,
            .weight = weight,
            .average = averages_[wording],
            .vector = vectors_.row(wording),
            .contrast = bank_.contrast(phrase),
            .support = support_.share(label, phrase),
            .support_elsewhere = support_.share_elsewhere(label, phrase),
            .stability = support_.stability(label, phrase, options_.seed),
            .proposed = bank_.slot_of(phrase).proposed};
  }

  [[nodiscard]] Classifier classifier() const {
    Classifier classes(selected_.size());
    parallel_for(classes.size(), [&](int label) {
      const auto& [wordings, weights, bias] = selected_[label];
      classes[label].bias = bias;
      for (std::size_t index = 0; index < wordings.size(); ++index)
        classes[label].marks.push_back(mark(label, wordings[index], weights[index]));
      std::ranges::stable_sort(classes[label].marks, std::greater(), &Mark::weight);
    });
    return classes;
  }

  const Vocabulary* vocabulary_;
  const Senses* senses_;
  SearchOptions options_;
  const SearchAids* aids_;
  const Progress* progress_;
  int steps_done_ = 0;  ///< Of the four in `run`.
  PhraseBank bank_;
  Witnesses witnesses_;
  Support support_;
  int budget_;
  SelectionRules rules_;
  // The selection knows prompts by their place in `wordings_`, which is also their row in the next two.
  std::vector<Wording> wordings_;
  Matrix vectors_;
  Vector averages_;  ///< Over the examples.
  std::vector<Selected> selected_;
  std::vector<Confusion> confused_;
  FoundMarks found_;
};

}  // namespace

FoundMarks find_marks(Matrix vectors, const Examples& examples, const Vocabulary& vocabulary,
                      const Senses& senses, const SearchOptions& options, const Progress& progress,
                      const SearchAids& aids) {
  const Stopwatch stopwatch;
  FoundMarks found =
      Search({examples, std::move(vectors)}, vocabulary, senses, options, aids, progress).run();
  found.seconds = stopwatch.seconds();
  return found;
}

}  // namespace fieldmark
