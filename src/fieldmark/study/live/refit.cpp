#include "fieldmark/study/live/refit.hpp"

#include <algorithm>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/selection.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

/// The classes' marks and then the offers, numbered as rows of `vectors`.
struct Pool {
  Pool(const std::vector<std::vector<Mark>>& marks, Eigen::Index width) : vectors(0, width) {
    rules.marks = 1;
    rules.candidates.resize(marks.size());
    for (int label = 0; label < std::ssize(marks); ++label) {
      rules.marks = std::max(rules.marks, static_cast<int>(marks[label].size()) + 1);
      for (const Mark& mark : marks[label]) add({label, mark.slot, mark.vector});
    }
  }

  void add(const OfferedMark& offer) {
    rules.candidates[offer.label].push_back({.phrase = static_cast<int>(slots.size())});
    slots.push_back(offer.slot);
    append_rows(vectors, offer.vector);
  }

  Matrix vectors;
  std::vector<std::string> slots;
  SelectionRules rules;
};

}  // namespace

RefitEffect refit_with(const std::vector<OfferedMark>& offers, const std::vector<std::vector<Mark>>& marks,
                       const Inputs& inputs, const TrialPlan& plan) {
  Pool pool(marks, inputs.embedded().cols());
  const auto first_offer = std::ssize(pool.slots);
  pool.rules.clash = [&](int first, int second) {
    return std::max(first, second) >= first_offer && !pool.slots[first].empty() &&
           pool.slots[first] == pool.slots[second];
  };
  const SelectionRules without = pool.rules;
  for (const OfferedMark& offer : offers) pool.add(offer);
  const Matrix scores = row_products(pool.vectors, inputs.embedded());

  Rows judged;
  std::vector<std::vector<int>> predicted(2);
  std::vector<std::size_t> takings(marks.size());
  for (const Trial& trial : plan.trials) {
    const Matrix seen = scores(Eigen::all, trial.learning);
    const Examples examples = plan.examples(trial.learning, inputs);
    const std::vector<Selected> after = select_marks(seen, examples, pool.rules);
    bool is_taken = false;
    for (const OfferedMark& offer : offers) {
      if (std::ranges::none_of(after[offer.label].phrases, [&](int phrase) { return phrase >= first_offer; }))
        continue;
      ++takings[offer.label];
      is_taken = true;
    }
    const std::vector<Selected> before = select_marks(seen, examples, without);
    const Matrix unseen = scores(Eigen::all, trial.judged);
    std::ranges::copy(winners(class_scores(is_taken ? after : before, unseen)),
                      std::back_inserter(predicted[0]));
    std::ranges::copy(winners(class_scores(before, unseen)), std::back_inserter(predicted[1]));
    std::ranges::copy(trial.judged, std::back_inserter(judged));
  }
  const auto accuracies = measure_accuracy(predicted, plan.examples(judged, inputs), inputs.seed);
  Rows takers = all_rows(marks.size());
  std::erase_if(takers, [&](int label) { return 2 * takings[label] <= plan.trials.size(); });
  return {accuracies[1].plain, accuracies[0].plain, accuracies[1].shortfall, takers};
}

}  // namespace fieldmark
