#include "fieldmark/marks/objectives.hpp"

#include "fieldmark/marks/contest.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {

ListObjective::SwapLoss BinaryObjective::swaps_in(const ScoredLists& /*lists*/) const {
  return [](int /*place*/, const RowVector& scores) { return scores[0]; };
}

Matrix JointObjective::logits(const ScoredLists& lists) const {
  Matrix logits(std::ssize(lists), examples_->size());
  for (int label = 0; label < logits.rows(); ++label) logits.row(label) = scale_ * lists[label]->scores;
  return logits;
}

double JointObjective::loss(const ScoredLists& lists) const {
  return cross_entropy(logits(lists), *examples_) / examples_->weights.sum();
}

// The other classes stand still, so a swap costs one pass over the examples however many classes there are.
ListObjective::SwapLoss JointObjective::swaps_in(const ScoredLists& lists) const {
  Standings standings(logits(lists));
  RowVector right(examples_->size());
  for (int row = 0; row < right.size(); ++row) right[row] = standings.logits(examples_->labels[row], row);
  return [this, opposition = std::move(standings.opposition), right](int place, const RowVector& scores) {
    const Eigen::Map<const Eigen::RowVectorXi> labels(examples_->labels.data(), right.size());
    const auto own = scale_ * scores.array();
    const auto others = opposition.row(place).array();
    const RowVector totals = own.max(others) + (1 + (-(own - others).abs()).max(least_logit).exp()).log();
    const RowVector rights = (labels.array() == place).select(own, right.array());
    return static_cast<double>(examples_->weights.dot(totals - rights) / examples_->weights.sum());
  };
}

}  // namespace fieldmark
