#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/plain_mean.hpp"

namespace fieldmark {

/// The plain-mean classifier that can be made of the phrases offered so far: for each class, the few whose
/// mean gives the least loss.
class BestMeans {
 public:
  /// `vectors` and `examples` must outlive it.
  BestMeans(const MatrixView& vectors, const Examples& examples, int marks);

  void offer(int label, const std::string& phrase, const RowVector& vector);

  /// Lets each class in turn add or swap in its offers, where that lowers the loss, then fits the logit scale
  /// again. Every class must have had an offer. With `all`, offers that it has already weighed count too.
  void improve(bool all);

  /// For each class, the direction in which moving the mean of its phrases lowers the loss fastest. What all
  /// images share is left out: it would swamp the rest, and only sets a class's level, which `improve` sees
  /// to.
  [[nodiscard]] Matrix directions() const;

  [[nodiscard]] std::vector<PhraseList> lists() const;

 private:
  struct Offers {
    PhraseList phrases;
    Matrix vectors;
    Rows chosen;
    int weighed = 0;  ///< How many `improve` has seen.
  };

  void improve_class(int label, int first_offer, const RowVector& opposition);

  // At a lower scale the loss is nearly linear, and no longer minds that one class outscores the others
  // everywhere.
  static constexpr float least_scale = 100;

  MatrixView vectors_;
  RowVector common_;  ///< The direction of their mean.
  const Examples* examples_;
  int marks_;
  std::vector<Offers> offers_;
  Matrix means_;  ///< Of the chosen phrases' cosines: a row per class and a column per example.
  float scale_ = least_scale;
};

}  // namespace fieldmark
