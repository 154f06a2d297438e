#pragma once

#include <span>

#include "fieldmark/marks/examples.hpp"

namespace fieldmark {

/// A class's phrases, and their parameters: the bias, then a weight for each.
struct Fit {
  std::vector<int> phrases;
  Vector parameters = Vector::Zero(1);
  double loss = 0;  ///< Leave-one-out; set by `Contest::fit`.

  void add(int phrase);
  void remove(int position);

  /// Removes the phrase with the most negative weight. False if all are positive.
  bool remove_negative();
};

/// A row of ones, then the rows of `scores` for `phrases`.
Matrix features_of(const MatrixView& scores, std::span<const int> phrases);

/// Where the whole classifier stands: a row per class and a column per example.
struct Standings {
  explicit Standings(Matrix class_logits);

  Matrix logits;
  Matrix opposition;  ///< The log of the summed exponentials of the other classes' logits.
};

/// One class against the rest while their scores stand still. That is a logistic regression with an offset,
/// so a change to the class's marks can be tried in microseconds.
class Contest {
 public:
  /// `scores` has a row per phrase and a column per example. Within the contest, phrases are numbered by
  /// their place in `phrases`.
  Contest(const Matrix& scores, std::span<const int> phrases, const Standings& standings,
          const Examples& examples, int label, float ridge);

  /// Fits positive weights to the phrases of `start`, leaving out those that cannot have one.
  [[nodiscard]] Fit fit(Fit start) const;

  /// For each phrase, the fall in loss that adding it to `fitted` promises: a score test.
  [[nodiscard]] Vector promises(const Fit& fitted) const;

 private:
  struct Derivatives {
    RowVector slope;
    RowVector curvature;
  };

  [[nodiscard]] Derivatives derivatives(const RowVector& odds) const;
  [[nodiscard]] double loss(const RowVector& odds) const;
  [[nodiscard]] RowVector odds(const Matrix& features, const Vector& parameters) const;
  [[nodiscard]] Matrix inverse_hessian(const Matrix& features, const RowVector& curvature) const;
  [[nodiscard]] Vector minimise(const Matrix& features, Vector parameters) const;
  [[nodiscard]] double leave_one_out_loss(const Matrix& features, const Vector& parameters) const;

  Matrix scores_;
  RowVector offsets_;
  RowVector targets_;  ///< 1 in the class, else 0.
  RowVector weights_;
  RowVector copies_;
  float ridge_;
};

}  // namespace fieldmark
