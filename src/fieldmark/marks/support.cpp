#include "fieldmark/marks/support.hpp"

#include <algorithm>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/marks/grounding.hpp"
#include "fieldmark/marks/wins.hpp"

namespace fieldmark {
namespace {

constexpr float decisive_contrast = 0.5F;
constexpr float least_share = 0.25F;  // However many values the slot has.

// In cosines. See `stands_out`.
constexpr float least_lead = 0.008F;
constexpr float least_prominence = 0.03F;

/// A row per class and a column per phrase.
struct Testimony {
  Matrix shares;
  Matrix errors;  ///< Standard errors.
};

Testimony hear(const PhraseBank& bank, const std::vector<int>& phrases, const Witness& witness) {
  const Matrix won = wins(bank, phrases, witness.vectors);
  const Matrix shares = witness.examples.class_means(won);
  Matrix variances = witness.examples.class_means(won.cwiseAbs2()) - shares.cwiseAbs2();
  for (int label = 0; label < variances.rows(); ++label) {
    variances.row(label) /= static_cast<float>(std::max(witness.examples.class_sizes[label] - 1, 1));
  }
  return {shares, variances.cwiseMax(0.0F).cwiseSqrt()};
}

/// The wins of one phrase in each individual of one class.
Matrix wins_in_class(const PhraseBank& bank, int phrase, const Witness& witness, int label) {
  Rows rows = all_rows(witness.examples.size());
  std::erase_if(rows, [&](int row) { return witness.examples.labels[row] != label; });
  rows = take(rows, first_individuals(witness.examples.subset(rows), 200));
  return wins(bank, {phrase}, take_rows(witness.vectors, rows));
}

float resampled_mean(const Matrix& values, Random& random) {
  float sum = 0;
  for (int draw = 0; draw < values.size(); ++draw) sum += values(random.below(values.size()));
  return sum / static_cast<float>(values.size());
}

/// A part's colour or pattern is judged on its own patches. All else is judged on the whole image, and counts
/// for less where the subject's patches do not bear it out.
float combined(float whole, float close_up, const Slot& slot) {
  return slot.part.empty() ? std::min(whole, std::cbrt(whole * whole * close_up)) : close_up;
}

/// The lexicon's colours are values of their own, and a language model's are words of a phrase.
std::string colour_of(const PhraseBank& bank, int phrase) {
  return bank.slot_of(phrase).proposed ? colour_in(bank[phrase].text) : bank[phrase].value;
}

}  // namespace

Support::Support(const PhraseBank& bank, const Witnesses& witnesses, const std::vector<int>& subject_of_class,
                 float strictness)
    : bank_(&bank),
      witnesses_(&witnesses),
      subject_of_class_(subject_of_class),
      strictness_(strictness),
      class_centres_(witnesses.whole().examples.class_means(witnesses.whole().vectors)) {
  follow_bank();
}

void Support::follow_bank() {
  std::vector<int> slots(bank_->size(), -1);
  for (int phrase = static_cast<int>(shares_.cols()); phrase < bank_->size(); ++phrase)
    slots[phrase] = (*bank_)[phrase].slot;
  for (Matrix* values : {&shares_, &errors_})
    values->conservativeResize(class_centres_.rows(), bank_->size());
  const auto phrases_by_slot = rows_by_group(slots, static_cast<int>(bank_->slots().size()));
  parallel_for(phrases_by_slot.size(), [&](int slot) {
    if (!phrases_by_slot[slot].empty()) measure_slot(slot, phrases_by_slot[slot]);
  });
  shares_elsewhere_ = elsewhere(shares_);

  Matrix directions = bank_->vectors();
  for (int phrase = 0; phrase < bank_->size(); ++phrase)
    directions.row(phrase) -= bank_->average_phrase(phrase);
  prominence_ = row_products(class_centres_, directions);
  prominence_elsewhere_ = elsewhere(prominence_);
}

void Support::measure_slot(int slot, const std::vector<int>& phrases) {
  const Slot& about = bank_->slots()[slot];
  const Testimony whole = hear(*bank_, phrases, witnesses_->whole());
  const Witness& patches = witnesses_->close_up(slot);
  const Testimony close_up = &patches == &witnesses_->whole() ? whole : hear(*bank_, phrases, patches);
  for (int label = 0; label < shares_.rows(); ++label) {
    const Testimony& near = patches.examples.class_sizes[label] > 0 ? close_up : whole;
    for (int index = 0; index < std::ssize(phrases); ++index) {
      shares_(label, phrases[index]) = combined(whole.shares(label, index), near.shares(label, index), about);
      errors_(label, phrases[index]) = (about.part.empty() ? whole : near).errors(label, index);
    }
  }
}

// "A mammal with a mane" is held against the other mammals, and against guitars only if there are none.
Matrix Support::elsewhere(const Matrix& values) const {
  Matrix means(values.rows(), values.cols());
  for (int phrase = 0; phrase < values.cols(); ++phrase) {
    const int subject = bank_->slot_of(phrase).subject;
    const bool has_peers = std::ranges::count(subject_of_class_, subject) > 1;
    const auto is_peer = [&](int label) { return !has_peers || subject_of_class_[label] == subject; };
    double sum = 0;
    int count = 0;
    for (int label = 0; label < values.rows(); ++label) {
      if (!is_peer(label)) continue;
      sum += values(label, phrase);
      ++count;
    }
    for (int label = 0; label < values.rows(); ++label) {
      means(label, phrase) =
          static_cast<float>(is_peer(label) ? (sum - values(label, phrase)) / (count - 1) : sum / count);
    }
  }
  return means;
}

// The more a phrase claims, the more it needs. That the subject is round rather than long claims least.
float Support::needed(int phrase) const {
  const Slot& slot = bank_->slot_of(phrase);
  const bool is_plain =
      slot.part.empty() && !slot.is_optional() && !slot.colour && (*bank_)[phrase].parents.empty();
  const float chance = chance_of_winning(*bank_, phrase);
  return chance + (is_plain ? strictness_ / 2 : strictness_) * (1 - chance);
}

bool Support::wins_enough(int label, int phrase) const {
  return shares_(label, phrase) >= least_share &&
         shares_(label, phrase) - errors_(label, phrase) >= needed(phrase);
}

// The patches of a small part also show what is around it, so a yellow head gives "yellow eyes". Its colour
// is believed only if no larger part has it. Black is exempt: it does not catch the eye, and most small parts
// are dark.
bool Support::may_have_spilled(int label, int phrase) const {
  const BankSlot& slot = bank_->slot_of(phrase);
  if (!slot.small) return false;
  const std::vector<int>& parents = (*bank_)[phrase].parents;
  const std::string colour = colour_of(*bank_, parents.empty() ? phrase : parents.back());
  if (colour == "black" || colour.empty()) return false;
  return std::ranges::any_of(all_rows(bank_->size()), [&](int other) {
    const BankSlot& there = bank_->slot_of(other);
    return there.subject == slot.subject && !there.small && wins_enough(label, other) &&
           colour_of(*bank_, other) == colour;
  });
}

// An optional feature can win its slot for want of a better. One that is really there is among the phrases
// that fit the class best of all, or wins there decisively, and fits it clearly better than it fits the
// others.
bool Support::stands_out(int label, int phrase) const {
  const float own = prominence_(label, phrase);
  const float lead = own - prominence_elsewhere_(label, phrase);
  if (!bank_->slot_of(phrase).is_optional() || (*bank_)[phrase].role == Phrase::Role::absence)
    return lead > 0;
  return lead > least_lead && (own + lead > least_prominence ||
                               share(label, phrase) - share_elsewhere(label, phrase) > decisive_contrast);
}

bool Support::holds(int label, int phrase) const {
  return wins_enough(label, phrase) && stands_out(label, phrase) && !may_have_spilled(label, phrase);
}

float Support::stability(int label, int phrase, std::uint64_t seed) const {
  constexpr int resamples = 200;
  const Matrix whole = wins_in_class(*bank_, phrase, witnesses_->whole(), label);
  const Witness& patches = witnesses_->close_up((*bank_)[phrase].slot);
  const Matrix close_up =
      patches.examples.class_sizes[label] > 0 ? wins_in_class(*bank_, phrase, patches, label) : whole;
  Random random(seed, phrase);
  int held = 0;
  for (int resample = 0; resample < resamples; ++resample) {
    const float whole_share = resampled_mean(whole, random);
    if (combined(whole_share, resampled_mean(close_up, random), bank_->slot_of(phrase)) >= needed(phrase))
      ++held;
  }
  return static_cast<float>(held) / resamples;
}

}  // namespace fieldmark
