#include "fieldmark/marks/search.hpp"

#include <algorithm>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/marks/mutation.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "fieldmark/marks/support.hpp"

namespace fieldmark {
namespace {

constexpr int mutant_generations = 2;

/// How much a phrase deserves to be a mark: more the further it sets the class apart, and more the less it
/// claims, since that makes it likelier to be true. 0 if it does not deserve to.
float merit(const PhraseBank& bank, int phrase, float contrast, const SearchOptions& options) {
  const Slot& slot = bank.slot_of(phrase);
  const Phrase::Role role = bank[phrase].role;
  // An absence is worth a word only beside classes that plainly have the thing.
  if (contrast <= std::max(options.least_contrast, role == Phrase::Role::absence ? 0.25F : 0)) return 0;
  return std::clamp(contrast / 0.6F, 0.01F, 1.0F) * (role == Phrase::Role::value ? 1 : 0.6F) *
         (slot.colour && !slot.part.empty() ? 0.8F : 1) *
         (slot.kind == MarkKind::context ? options.context_merit : 1);
}

/// The classes with the most probability lost first.
std::vector<Confusion> confusions(const Matrix& logits, const Examples& examples) {
  Matrix given = examples.class_means(softmax(logits).transpose());
  given.diagonal().setZero();
  std::vector<Confusion> confused(examples.class_count);
  for (int label = 0; label < examples.class_count; ++label) {
    confused[label].label = label;
    given.row(label).maxCoeff(&confused[label].taken_for);
  }
  const Vector lost = given.rowwise().sum();
  std::ranges::stable_sort(confused, std::greater(),
                           [&](const Confusion& confusion) { return lost[confusion.label]; });
  return confused;
}

class Search {
 public:
  Search(Witness whole, const Vocabulary& vocabulary, const Senses& senses, const SearchOptions& options)
      : vocabulary_(&vocabulary),
        options_(options),
        bank_(vocabulary, senses.phrases),
        witnesses_(std::move(whole), bank_, vocabulary, senses),
        context_(audit_context(bank_, witnesses_.whole())) {}

  FoundMarks run(const Progress& progress) {
    std::vector<Generation> history;
    int budget = vocabulary_->fixed ? 0 : options_.mutant_budget;
    for (int left = mutant_generations;; --left) {
      progress.step({"Searching for marks", mutant_generations - left, mutant_generations + 1});
      const Support support(bank_, witnesses_, vocabulary_->subject_of_class,
                            static_cast<float>(options_.strictness));
      const SelectionRules rules = rules_from(support);
      scores_ = row_products(bank_.vectors(), witnesses_.whole().vectors);
      selected_ = select_marks(scores_, examples(), rules, selected_);
      const Matrix logits = class_scores(selected_, scores_);
      history.push_back(summarise(logits));
      // The last generation gets all that is left of the budget, and the others two thirds of it.
      const int allowance = left > 1 ? budget * 2 / 3 : budget * left;
      const auto mutants = mutate(bank_, support, rules, confusions(logits, examples()), allowance);
      if (mutants.empty()) return {classifier(support), context_, history};
      budget -= static_cast<int>(mutants.size());
      bank_.add(mutants);
    }
  }

 private:
  [[nodiscard]] const Examples& examples() const { return witnesses_.whole().examples; }

  /// A context phrase may be a mark only of a class that the audit found it for, and not beside the user's
  /// own.
  [[nodiscard]] bool is_open(int label, int phrase) const {
    if (bank_[phrase].role == Phrase::Role::rival) return false;
    if (bank_.slot_of(phrase).kind == MarkKind::feature)
      return bank_.slot_of(phrase).subject == vocabulary_->subject_of_class[label];
    if (vocabulary_->fixed) return false;
    return std::ranges::any_of(
        context_, [&](const auto& found) { return found.label == label && found.phrase == phrase; });
  }

  [[nodiscard]] SelectionRules rules_from(const Support& support) const {
    SelectionRules rules{.marks = options_.marks,
                         .clash = [&](int first, int second) { return bank_.clash(first, second); }};
    rules.candidates.resize(examples().class_count);
    parallel_for(rules.candidates.size(), [&](int label) {
      for (int phrase = 0; phrase < bank_.size(); ++phrase) {
        if (!is_open(label, phrase) || !support.holds(label, phrase)) continue;
        const float contrast = support.share(label, phrase) - support.share_elsewhere(label, phrase);
        if (const float worth = merit(bank_, phrase, contrast, options_); worth > 0)
          rules.candidates[label].push_back({phrase, worth});
      }
    });
    return rules;
  }

  [[nodiscard]] Generation summarise(const Matrix& logits) const {
    const double total = examples().weights.sum();
    Generation generation{.phrases = bank_.size(), .loss = cross_entropy(logits, examples()) / total};
    const std::vector<int> predicted = winners(logits);
    for (int row = 0; row < examples().size(); ++row) {
      if (predicted[row] == examples().labels[row]) generation.accuracy += examples().weights[row] / total;
    }
    for (const Selected& selected : selected_) {
      auto& texts = generation.marks.emplace_back();
      for (const int phrase : selected.phrases) texts.push_back(bank_[phrase].text);
    }
    return generation;
  }

  [[nodiscard]] Classifier classifier(const Support& support) const {
    Classifier classes(selected_.size());
    parallel_for(classes.size(), [&](int label) {
      const Selected& selected = selected_[label];
      classes[label].bias = selected.bias;
      for (std::size_t index = 0; index < selected.phrases.size(); ++index) {
        const int phrase = selected.phrases[index];
        classes[label].marks.push_back(
            {.text = bank_[phrase].text,
             .slot = bank_.slot_of(phrase).name,
             .kind = bank_.slot_of(phrase).kind,
             .prompt = bank_[phrase].prompt,
             .weight = selected.weights[index],
             .average = scores_.row(phrase).dot(examples().weights) / examples().weights.sum(),
             .vector = bank_.vectors().row(phrase),
             .contrast = bank_.contrast(phrase),
             .support = support.share(label, phrase),
             .support_elsewhere = support.share_elsewhere(label, phrase),
             .stability = support.stability(label, phrase, options_.seed)});
      }
      std::ranges::stable_sort(classes[label].marks, std::greater(), &Mark::weight);
    });
    return classes;
  }

  const Vocabulary* vocabulary_;
  SearchOptions options_;
  PhraseBank bank_;
  Witnesses witnesses_;
  std::vector<ContextFinding> context_;
  Matrix scores_;  ///< A row per phrase and a column per example.
  std::vector<Selected> selected_;
};

}  // namespace

FoundMarks find_marks(const MatrixView& vectors, const Examples& examples, const Vocabulary& vocabulary,
                      const Senses& senses, const SearchOptions& options, const Progress& progress) {
  const Stopwatch stopwatch;
  FoundMarks found = Search({examples, vectors}, vocabulary, senses, options).run(progress);
  found.seconds = stopwatch.seconds();
  return found;
}

}  // namespace fieldmark
