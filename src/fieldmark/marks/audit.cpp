#include "fieldmark/marks/audit.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

constexpr double false_alarm_rate = 0.05;
constexpr float least_gap = 0.4F;  // Between the value's shares of wins in the class and elsewhere.

// The subject's own look tips near ties between context phrases, the same way in every image of a class. A
// real change of backdrop, light or focus moves the cosines several times as far.
constexpr float least_margin = 0.005F;
constexpr float least_swing = 0.025F;

/// The log of a bound on the chance that `count` draws at the rate `expected` show a share of `seen` or more.
double log_chance(double seen, double expected, int count) {
  const auto term = [](double share, double rate) { return share > 0 ? share * std::log(share / rate) : 0; };
  return -count * (term(seen, expected) + term(1 - seen, 1 - expected));  // Chernoff's.
}

/// One context slot on one witness. Its values and rivals are numbered from 0.
class SlotAudit {
 public:
  SlotAudit(const PhraseBank& bank, const BankSlot& slot, const Witness& witness, const Rows& peers)
      : bank_(&bank),
        peers_(&peers),
        slot_(&slot),
        examples_(&witness.examples),
        scores_(row_products(witness.vectors, take_rows(bank.vectors(), slot.phrases))),
        won_(winners(scores_.transpose())),
        shares_(examples_->class_means(take_rows(Matrix::Identity(scores_.cols(), scores_.cols()), won_))),
        means_(examples_->class_means(scores_)),
        share_sums_(take_rows(shares_, peers).colwise().sum()),
        mean_sums_(take_rows(means_, peers).colwise().sum()) {}

  [[nodiscard]] std::optional<ContextFinding> finding(int label, double tests) const {
    const RowVector shares_elsewhere = elsewhere(share_sums_, shares_.row(label));
    int own = 0;
    int usual = 0;
    const float share = shares_.row(label).maxCoeff(&own);
    shares_elsewhere.maxCoeff(&usual);
    const RowVector means_elsewhere = elsewhere(mean_sums_, means_.row(label));
    const float margin = means_(label, own) - means_(label, usual);
    const float swing = margin - (means_elsewhere[own] - means_elsewhere[usual]);
    const float usual_share = share_sums_[own] / static_cast<float>(peers_->size());
    const double p_value = tests * std::exp(log_chance(share, usual_share, examples_->class_sizes[label]));
    if (text(own).empty() || share - shares_elsewhere[own] < least_gap || margin < least_margin ||
        swing < least_swing || p_value > false_alarm_rate) {
      return std::nullopt;
    }
    return ContextFinding{.label = label,
                          .phrase = slot_->phrases[own],
                          .slot = slot_->name,
                          .text = text(own),
                          .text_elsewhere = text(usual),
                          .share = share,
                          .share_elsewhere = shares_elsewhere[own],
                          .p_value = p_value,
                          .examples = clearest(own, usual, [&](int other) { return other == label; }),
                          .counterexamples = clearest(usual, own, [&](int other) {
                            return other != label && std::ranges::binary_search(*peers_, other);
                          })};
  }

 private:
  [[nodiscard]] RowVector elsewhere(const RowVector& sums, const RowVector& own) const {
    return (sums - own) / static_cast<float>(peers_->size() - 1);
  }

  [[nodiscard]] std::string text(int value) const {
    const Phrase& phrase = (*bank_)[slot_->phrases[value]];
    return phrase.role == Phrase::Role::value ? phrase.text : "";
  }

  /// Rows in which `value` wins, those where it leads `other` most first, and the wanted classes in turn.
  [[nodiscard]] Rows clearest(int value, int other, const std::function<bool(int)>& wanted) const {
    Rows rows = all_rows(won_.size());
    std::erase_if(rows, [&](int row) { return won_[row] != value || !wanted(examples_->labels[row]); });
    std::ranges::stable_sort(rows, {}, [&](int row) { return scores_(row, other) - scores_(row, value); });
    std::vector<int> seen(examples_->class_count);
    std::vector<int> turns(won_.size());
    for (const int row : rows) turns[row] = seen[examples_->labels[row]]++;
    std::ranges::stable_sort(rows, {}, [&](int row) { return turns[row]; });
    rows.resize(std::min<std::size_t>(rows.size(), 12));
    return rows;
  }

  const PhraseBank* bank_;
  const Rows* peers_;  ///< The classes that the slot is asked of.
  const BankSlot* slot_;
  const Examples* examples_;
  Matrix scores_;
  std::vector<int> won_;
  Matrix shares_;
  Matrix means_;
  RowVector share_sums_;  ///< Over the peers, as is the next.
  RowVector mean_sums_;
};

}  // namespace

std::vector<ContextFinding> audit_context(const PhraseBank& bank, const Witnesses& witnesses) {
  const int classes = witnesses.whole().examples.class_count;
  const auto tests = std::ranges::count(bank.slots(), MarkKind::context, &Slot::kind) * classes;
  std::vector<ContextFinding> findings;
  for (const BankSlot& slot : bank.slots()) {
    if (slot.kind != MarkKind::context) continue;
    Rows peers = all_rows(classes);
    if (slot.subject != BankSlot::any_subject)
      std::erase_if(peers, [&](int label) { return bank.subject_of_class()[label] != slot.subject; });
    if (peers.size() < 2) continue;
    const SlotAudit audit(bank, slot, slot.is_backdrop() ? witnesses.background() : witnesses.whole(), peers);
    for (const int label : peers) {
      auto found = audit.finding(label, static_cast<double>(tests));
      if (!found) continue;
      if (slot.is_backdrop()) {
        for (Rows* rows : {&found->examples, &found->counterexamples})
          *rows = take(witnesses.background_rows(), *rows);
      }
      findings.push_back(std::move(*found));
    }
  }
  std::ranges::stable_sort(findings, std::greater(), &ContextFinding::strength);
  return findings;
}

std::vector<ContextFinding> audit_context(Witness whole, const Vocabulary& vocabulary, const Senses& senses) {
  const PhraseBank bank(vocabulary, senses.phrases);
  return audit_context(bank, Witnesses(std::move(whole), bank, vocabulary, senses));
}

}  // namespace fieldmark
