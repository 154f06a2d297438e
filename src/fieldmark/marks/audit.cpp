#include "fieldmark/marks/audit.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/marks/knob.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

constexpr double false_alarm_rate = 0.05;

/// The log of a bound on the chance that `count` draws at the rate `expected` show a share of `seen` or more.
double log_chance(double seen, double expected, int count) {
  const auto term = [](double share, double rate) { return share > 0 ? share * std::log(share / rate) : 0; };
  return -count * (term(seen, expected) + term(1 - seen, 1 - expected));  // Chernoff's.
}

/// The rows that `wanted` accepts, those with the highest score for `phrase` first.
Rows clearest(const PhraseBank& bank, int phrase, const Witness& whole,
              const std::function<bool(int)>& wanted) {
  constexpr std::size_t kept = 12;
  const Matrix slot_scores =
      row_products(take_rows(bank.vectors(), bank.slot_of(phrase).phrases), whole.vectors);
  const RowVector scores =
      row_products(bank.vectors().row(phrase), whole.vectors) - slot_scores.colwise().mean();
  Rows rows = all_rows(whole.vectors.rows());
  std::erase_if(rows, std::not_fn(wanted));
  std::ranges::stable_sort(rows, std::greater(), [&](int row) { return scores[row]; });
  rows.resize(std::min(rows.size(), kept));
  return rows;
}

void audit_slot(const PhraseBank& bank, const BankSlot& slot, const Witness& whole, double log_level,
                std::vector<ContextFinding>& findings) {
  const Examples& examples = whole.examples;
  const std::vector<int> won = slot_winners(bank, slot, whole.vectors);
  Matrix wins = Matrix::Zero(examples.size(), std::ssize(slot.phrases));
  for (int row = 0; row < wins.rows(); ++row) wins(row, won[row] - slot.phrases.front()) = 1;
  const Matrix shares = examples.class_means(wins);
  const RowVector totals = shares.colwise().sum();
  for (int label = 0; label < examples.class_count; ++label) {
    const RowVector elsewhere = (totals - shares.row(label)) / static_cast<float>(examples.class_count - 1);
    int own = 0;
    int usual = 0;
    const float share = shares.row(label).maxCoeff(&own);
    elsewhere.maxCoeff(&usual);
    const int phrase = slot.phrases[own];
    const int other = slot.phrases[usual];
    if (own == usual || bank[phrase].role == Phrase::Role::rival ||
        share - elsewhere[own] < knob("GAP", 0.5F))
      continue;
    const double overall = totals[own] / static_cast<double>(examples.class_count);
    if (log_chance(share, overall, examples.class_sizes[label]) > log_level) continue;
    findings.push_back(
        {.label = label,
         .phrase = phrase,
         .slot = slot.name,
         .text = bank[phrase].text,
         .text_elsewhere = bank[other].role == Phrase::Role::rival ? "" : bank[other].text,
         .share = share,
         .share_elsewhere = elsewhere[own],
         .examples = clearest(bank, phrase, whole,
                              [&](int row) { return examples.labels[row] == label && won[row] == phrase; }),
         .counterexamples = clearest(bank, other, whole, [&](int row) {
           return examples.labels[row] != label && won[row] == other;
         })});
  }
}

}  // namespace

std::vector<int> slot_winners(const PhraseBank& bank, const BankSlot& slot, const MatrixView& vectors) {
  return take(slot.phrases, winners(row_products(take_rows(bank.vectors(), slot.phrases), vectors)));
}

std::vector<ContextFinding> audit_context(const PhraseBank& bank, const Witness& whole) {
  const auto slots = std::ranges::count(bank.slots(), MarkKind::context, &Slot::kind);
  const double log_level =
      std::log(false_alarm_rate / static_cast<double>(std::max<std::ptrdiff_t>(slots, 1)) /
               whole.examples.class_count);
  std::vector<ContextFinding> findings;
  for (const BankSlot& slot : bank.slots()) {
    if (slot.kind == MarkKind::context) audit_slot(bank, slot, whole, log_level, findings);
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [](const auto& finding) { return finding.share - finding.share_elsewhere; });
  return findings;
}

}  // namespace fieldmark
