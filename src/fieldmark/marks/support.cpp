#include "fieldmark/marks/support.hpp"

#include <algorithm>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/marks/knob.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

// A win is shared between phrases whose cosines are about this close, so that near ties count for little.
const float temperature = knob("TAU", 0.005F);

}  // namespace

Support::Support(const PhraseBank& bank, const Witnesses& witnesses, float strictness)
    : bank_(&bank),
      witnesses_(&witnesses),
      strictness_(strictness),
      shares_(witnesses.whole().examples.class_count, bank.size()),
      errors_(shares_.rows(), bank.size()),
      whole_shares_(shares_.rows(), bank.size()) {
  std::vector<int> slots(bank.size());
  for (int phrase = 0; phrase < bank.size(); ++phrase) slots[phrase] = bank[phrase].slot;
  const auto phrases_by_slot = rows_by_group(slots, static_cast<int>(bank.slots().size()));
  parallel_for(phrases_by_slot.size(), [&](int slot) {
    const auto& phrases = phrases_by_slot[slot];
    const Witness& witness = witnesses.of_slot(slot);
    const Matrix won = wins(phrases, witness);
    const Matrix means = witness.examples.class_means(won);
    Matrix variances = witness.examples.class_means(won.cwiseAbs2()) - means.cwiseAbs2();
    for (int label = 0; label < variances.rows(); ++label) {
      variances.row(label) /= static_cast<float>(std::max(witness.examples.class_sizes[label] - 1, 1));
    }
    shares_(Eigen::all, phrases) = means;
    errors_(Eigen::all, phrases) = variances.cwiseMax(0.0F).cwiseSqrt();
    whole_shares_(Eigen::all, phrases) =
        witnesses.whole().examples.class_means(wins(phrases, witnesses.whole()));
  });
}

/// A mutant must also beat its parents, so the more specific phrase is used only where it fits better.
std::vector<int> Support::competitors(int phrase) const {
  std::vector<int> rivals = bank_->slot_of(phrase).phrases;
  if ((*bank_)[phrase].role != Phrase::Role::mutant) return rivals;
  for (int other = 0; other < bank_->size(); ++other) {
    if ((*bank_)[other].parents == (*bank_)[phrase].parents) rivals.push_back(other);
  }
  return rivals;
}

Matrix Support::wins(const std::vector<int>& phrases, const Witness& witness) const {
  Matrix won(witness.vectors.rows(), phrases.size());
  std::vector<int> field;
  Matrix shares;
  for (int index = 0; index < won.cols(); ++index) {
    if (auto next = competitors(phrases[index]); next != field) {
      field = std::move(next);
      Matrix prompts = take_rows(bank_->vectors(), field);
      if (field.size() == 1) {  // A phrase with no alternatives competes with the subject's average phrase.
        prompts.conservativeResize(2, Eigen::NoChange);
        prompts.row(1) = bank_->average_phrase(phrases[index]);
      }
      shares = softmax(row_products(prompts, witness.vectors) / temperature);
    }
    won.col(index) = shares.row(std::ranges::find(field, phrases[index]) - field.begin());
  }
  return won;
}

float Support::needed(int phrase) const {
  const auto& parents = (*bank_)[phrase].parents;
  const std::size_t alternatives =
      parents.empty() ? bank_->slot_of(phrase).phrases.size() : parents.size() + 1;
  const float chance = 1 / static_cast<float>(std::max<std::size_t>(alternatives, 2));
  return chance + strictness_ * (1 - chance);
}

float Support::share_elsewhere(int label, int phrase) const {
  // Parts are seen only in the classes of their own subject.
  const auto& sizes = witnesses_->of_slot((*bank_)[phrase].slot).examples.class_sizes;
  float sum = 0;
  for (int other = 0; other < shares_.rows(); ++other) {
    if (other != label) sum += (sizes[other] > 0 ? shares_ : whole_shares_)(other, phrase);
  }
  return sum / static_cast<float>(shares_.rows() - 1);
}

bool Support::holds(int label, int phrase) const {
  return shares_(label, phrase) - knob("SE", 1) * errors_(label, phrase) >= needed(phrase) &&
         whole_shares_(label, phrase) >= knob("WHOLE", 0) * needed(phrase);
}

float Support::stability(int label, int phrase, std::uint64_t seed) const {
  constexpr int resamples = 200;
  const Witness& witness = witnesses_->of_slot((*bank_)[phrase].slot);
  Rows rows = first_individuals(witness.examples, witness.examples.class_sizes[label]);
  std::erase_if(rows, [&](int row) { return witness.examples.labels[row] != label; });
  const Matrix won = wins({phrase}, {witness.examples.subset(rows), take_rows(witness.vectors, rows)});
  Random random(seed, phrase);
  int held = 0;
  for (int resample = 0; resample < resamples; ++resample) {
    float sum = 0;
    for (std::size_t draw = 0; draw < rows.size(); ++draw) sum += won(random.below(rows.size()));
    held += sum >= needed(phrase) * static_cast<float>(rows.size()) ? 1 : 0;
  }
  return static_cast<float>(held) / resamples;
}

}  // namespace fieldmark
