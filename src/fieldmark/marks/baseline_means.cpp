#include "fieldmark/marks/baseline_means.hpp"

#include <algorithm>

#include "fieldmark/marks/bank.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

/// The loss of one class against the rest, as far as it depends on that class's logits.
struct ClassLoss {
  RowVector opposition;
  RowVector signs;  ///< -1 in the class, else 1.
  RowVector weights;

  [[nodiscard]] float of(const RowVector& logits) const {
    const Eigen::ArrayXf wrong = (logits - opposition).cwiseProduct(signs).transpose();
    return weights.dot((wrong.max(0.0F) + (1 + (-wrong.abs()).max(least_logit).exp()).log()).matrix());
  }
};

}  // namespace

BestMeans::BestMeans(const MatrixView& vectors, const Examples& examples, int marks)
    : vectors_(vectors),
      common_(vectors.colwise().mean().normalized()),
      examples_(&examples),
      marks_(marks),
      offers_(examples.class_count),
      means_(examples.class_count, examples.size()) {}

void BestMeans::offer(int label, const std::string& phrase, const RowVector& vector) {
  Offers& offers = offers_[label];
  if (std::ranges::count(offers.phrases, phrase) > 0) return;
  offers.phrases.push_back(phrase);
  append_rows(offers.vectors, vector);
  if (!offers.chosen.empty()) return;
  offers.chosen = {0};
  means_.row(label) = row_products(vector, vectors_);
}

void BestMeans::improve(bool all) {
  // The sums of all classes' exponentials are kept up to date, so a class's turn does not pass over the
  // others.
  const RowVector peaks = means_.colwise().maxCoeff();
  const auto exponentials = [&](int label) -> Eigen::ArrayXd {
    return (scale_ * (means_.row(label) - peaks))
        .array()
        .max(least_logit)
        .min(-least_logit)
        .exp()
        .cast<double>()
        .transpose();
  };
  Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(means_.cols());
  for (int label = 0; label < means_.rows(); ++label) totals += exponentials(label);
  for (int label = 0; label < means_.rows(); ++label) {
    totals = (totals - exponentials(label)).max(std::exp(double{least_logit}));
    improve_class(label, all ? 0 : offers_[label].weighed,
                  scale_ * peaks + totals.log().cast<float>().matrix().transpose());
    totals += exponentials(label);
  }
  scale_ = std::max(fit_logit_scale(means_, *examples_), least_scale);
}

void BestMeans::improve_class(int label, int first_offer, const RowVector& opposition) {
  Offers& offers = offers_[label];
  offers.weighed = static_cast<int>(offers.phrases.size());
  if (first_offer == offers.weighed) return;
  ClassLoss loss{opposition, RowVector(opposition.size()), examples_->weights};
  for (int row = 0; row < loss.signs.size(); ++row)
    loss.signs[row] = examples_->labels[row] == label ? -1 : 1;
  Matrix held = row_products(take_rows(offers.vectors, offers.chosen), vectors_);
  const Matrix cosines = row_products(offers.vectors.bottomRows(offers.weighed - first_offer), vectors_);
  float least = loss.of(scale_ * means_.row(label));
  for (int offer = first_offer; offer < offers.weighed; ++offer) {
    if (std::ranges::count(offers.chosen, offer) > 0) continue;
    const auto count = static_cast<int>(held.rows());
    const RowVector sum = held.colwise().sum() + cosines.row(offer - first_offer);
    int best = -1;
    // The place after the last adds the offer; any other swaps it in.
    for (int place = 0; place < std::min(count + 1, marks_); ++place) {
      const RowVector mean =
          place == count ? RowVector(sum / (count + 1)) : RowVector((sum - held.row(place)) / count);
      if (const float tried = loss.of(scale_ * mean); tried < least)
        std::tie(least, best) = std::pair(tried, place);
    }
    if (best < 0) continue;
    offers.chosen.resize(std::max(count, best + 1));
    held.conservativeResize(std::ssize(offers.chosen), Eigen::NoChange);
    offers.chosen[best] = offer;
    held.row(best) = cosines.row(offer - first_offer);
  }
  means_.row(label) = held.colwise().mean();
}

Matrix BestMeans::directions() const {
  Matrix errors = -softmax(scale_ * means_);
  for (int row = 0; row < errors.cols(); ++row) errors(examples_->labels[row], row) += 1;
  const Matrix steepest = product(Matrix(errors * examples_->weights.asDiagonal()), vectors_);
  return steepest - steepest * common_.transpose() * common_;
}

std::vector<PhraseList> BestMeans::lists() const {
  std::vector<PhraseList> lists;
  lists.reserve(offers_.size());
  for (const Offers& offers : offers_) lists.push_back(take(offers.phrases, offers.chosen));
  return lists;
}

}  // namespace fieldmark
