#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "fieldmark/marks/plain_mean.hpp"

namespace fieldmark {

/// A list of phrases, and its mean cosine with each of an objective's targets.
struct ScoredList {
  PhraseList phrases;
  RowVector scores;
  std::uint64_t fingerprint = 0;  ///< The same for the same phrases in any order.
};

/// A list for each place of a classifier. Classifiers in a bank share most of theirs.
using ScoredLists = std::vector<std::shared_ptr<const ScoredList>>;

/// What a bank of classifiers is evolved for.
class ListObjective {
 public:
  /// The loss of one classifier with these scores at this place.
  using SwapLoss = std::function<double(int place, const RowVector& scores)>;

  virtual ~ListObjective() = default;

  /// The vectors that lists are scored on.
  [[nodiscard]] virtual const Matrix& targets() const = 0;

  [[nodiscard]] virtual double loss(const ScoredLists& lists) const = 0;
  [[nodiscard]] virtual SwapLoss swaps_in(const ScoredLists& lists) const = 0;
};

/// Pre-training, the paper's Equation 4: a list's mean cosine on the negatives less that on its class.
class BinaryObjective : public ListObjective {
 public:
  /// Both are means of image vectors.
  BinaryObjective(const RowVector& positives, const RowVector& negatives) : gap_(negatives - positives) {}

  [[nodiscard]] const Matrix& targets() const override { return gap_; }
  [[nodiscard]] double loss(const ScoredLists& lists) const override { return lists.front()->scores[0]; }
  [[nodiscard]] SwapLoss swaps_in(const ScoredLists& lists) const override;

 private:
  Matrix gap_;
};

/// The joint stage, the paper's Equation 2: the mean cross-entropy of the scaled scores.
class JointObjective : public ListObjective {
 public:
  JointObjective(const Matrix& vectors, const Examples& examples, float scale)
      : vectors_(&vectors), examples_(&examples), scale_(scale) {}

  [[nodiscard]] const Matrix& targets() const override { return *vectors_; }
  [[nodiscard]] double loss(const ScoredLists& lists) const override;
  [[nodiscard]] SwapLoss swaps_in(const ScoredLists& lists) const override;

 private:
  [[nodiscard]] Matrix logits(const ScoredLists& lists) const;

  const Matrix* vectors_;
  const Examples* examples_;
  float scale_;
};

}  // namespace fieldmark
