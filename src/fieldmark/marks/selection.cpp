#include "fieldmark/marks/selection.hpp"

#include <algorithm>
#include <cmath>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/marks/contest.hpp"
#include "fieldmark/marks/small_system.hpp"
#include "fieldmark/marks/softmax.hpp"

namespace fieldmark {
namespace {

constexpr float ridge = 0.2F;          // On weights in units of the scores' standard deviation.
constexpr float least_gain = 0.0005F;  // The share of the loss that a mark of full merit must save.
constexpr int swap_rounds = 2;
constexpr int tries = 5;  // Of the candidates that promise most, this many are fitted.

/// Logits from a few phrases per class.
class MarkModel : public LinearModel {
 public:
  MarkModel(const Matrix& scores, const std::vector<Fit>& fits) {
    for (const Fit& fit : fits) {
      features_.push_back(features_of(scores, fit.phrases));
      width_ = std::max(width_, features_.back().rows());
    }
  }

  [[nodiscard]] Matrix parameters(const std::vector<Fit>& fits) const {
    Matrix parameters = Matrix::Zero(std::ssize(fits), width_);
    for (int label = 0; label < parameters.rows(); ++label) {
      parameters.row(label).head(fits[label].parameters.size()) = fits[label].parameters;
    }
    return parameters;
  }

  [[nodiscard]] Matrix logits(const Matrix& parameters) const override {
    Matrix logits = Matrix::Zero(parameters.rows(), features_.front().cols());
    each_feature(
        [&](int label, int index, auto feature) { logits.row(label) += parameters(label, index) * feature; });
    return logits;
  }

  [[nodiscard]] Matrix pull_back(const Matrix& gradient) const override {
    Matrix pulled = Matrix::Zero(gradient.rows(), width_);
    each_feature(
        [&](int label, int index, auto feature) { pulled(label, index) = feature.dot(gradient.row(label)); });
    return pulled;
  }

  [[nodiscard]] std::function<Matrix(const Matrix&)> preconditioner(const Matrix& curvature,
                                                                    float penalty) const override {
    std::vector<Matrix> inverses(features_.size());
    parallel_for(features_.size(), [&](int label) {
      inverses[label] = inverse_hessian(features_[label], curvature.row(label), penalty);
    });
    return [inverses = std::move(inverses)](Matrix residual) {
      for (int label = 0; label < residual.rows(); ++label) {
        auto used = residual.row(label).head(inverses[label].rows());
        used = used.lazyProduct(inverses[label]).eval();
      }
      return residual;
    };
  }

 private:
  void each_feature(const auto& visit) const {
    const auto visit_class = [&](int label) {
      for (int index = 0; index < features_[label].rows(); ++index)
        visit(label, index, features_[label].row(index));
    };
    constexpr std::size_t worth_threads = 100'000;
    if (features_.size() * features_.front().cols() > worth_threads)
      return parallel_for(features_.size(), visit_class);
    for (int label = 0; label < std::ssize(features_); ++label) visit_class(label);
  }

  std::vector<Matrix> features_;
  Eigen::Index width_ = 1;
};

/// The moves open to one class while the others stand still. Phrases are numbered as its candidates are.
class Moves {
 public:
  Moves(const Contest& contest, const SelectionRules& rules, int label)
      : contest_(&contest), rules_(&rules), candidates_(rules.candidates[label]) {}

  /// `fit` with the mark that does most for it, if any does enough.
  [[nodiscard]] Fit grow(const Fit& fit) const {
    if (std::ssize(fit.phrases) >= rules_->marks) return fit;
    Vector promises = contest_->promises(fit);
    for (int index = 0; index < promises.size(); ++index) {
      promises[index] *= allowed(fit, index) ? candidates_[index].merit : 0;
    }
    Fit best = fit;
    double best_gain = least_gain;
    int next = 0;
    for (int tried = 0; tried < tries && promises.size() > 0 && promises.maxCoeff(&next) > 0; ++tried) {
      promises[next] = 0;
      Fit grown = fit;
      grown.add(next);
      grown = contest_->fit(grown);
      if (const double gain = std::log(fit.loss / grown.loss) * candidates_[next].merit; gain > best_gain) {
        best = std::move(grown);
        best_gain = gain;
      }
    }
    return best;
  }

  /// Takes each mark out in turn, and lets it compete for its place again.
  [[nodiscard]] Fit swap(Fit fit) const {
    for (const int phrase : std::vector(fit.phrases)) fit = grow(without(fit, phrase));
    return fit;
  }

  /// Takes out marks that the loss does not miss.
  [[nodiscard]] Fit prune(Fit fit) const {
    for (const int phrase : std::vector(fit.phrases)) {
      if (Fit smaller = without(fit, phrase); smaller.loss <= fit.loss) fit = std::move(smaller);
    }
    return fit;
  }

 private:
  [[nodiscard]] Fit without(Fit fit, int phrase) const {
    const auto found = std::ranges::find(fit.phrases, phrase);
    if (found == fit.phrases.end()) return fit;
    fit.remove(static_cast<int>(found - fit.phrases.begin()));
    return contest_->fit(std::move(fit));
  }

  [[nodiscard]] bool allowed(const Fit& fit, int candidate) const {
    return std::ranges::none_of(fit.phrases, [&](int taken) {
      return taken == candidate || rules_->clash(candidates_[taken].phrase, candidates_[candidate].phrase);
    });
  }

  const Contest* contest_;
  const SelectionRules* rules_;
  std::span<const Candidate> candidates_;
};

class Selector {
 public:
  Selector(const Matrix& scores, const Examples& examples, const SelectionRules& rules)
      : examples_(&examples), rules_(&rules), means_(scores.rowwise().mean()), fits_(examples.class_count) {
    // One scale for all phrases, so that the ridge means the same with any encoder.
    scores_ = scores.colwise() - means_;
    scale_ = scores_.size() == 0 ? 1 : std::max(std::sqrt(scores_.cwiseAbs2().mean()), 1e-6F);
    scores_ /= scale_;
    refit();
  }

  /// Lets every class make `move`, then fits all weights together. False if no class changed its marks.
  bool round(const std::function<Fit(const Moves&, const Fit&)>& move) {
    const MarkModel model(scores_, fits_);
    const Standings standings(model.logits(model.parameters(fits_)));
    const std::vector<Fit> before = fits_;
    parallel_for(fits_.size(), [&](int label) {
      if (examples_->class_sizes[label] == 0) return;
      std::vector<int> phrases;
      for (const Candidate& candidate : rules_->candidates[label]) phrases.push_back(candidate.phrase);
      const Contest contest(scores_, phrases, standings, *examples_, label, ridge);
      Fit fit = fits_[label];
      for (int& phrase : fit.phrases)
        phrase = static_cast<int>(std::ranges::find(phrases, phrase) - phrases.begin());
      fit = move(Moves(contest, *rules_, label), contest.fit(fit));
      fit.phrases = take(phrases, fit.phrases);
      fits_[label] = std::move(fit);
    });
    refit();
    return !std::ranges::equal(before, fits_, std::ranges::is_permutation, &Fit::phrases, &Fit::phrases);
  }

  [[nodiscard]] std::vector<Selected> result() const {
    std::vector<Selected> classes;
    for (const Fit& fit : fits_) {
      Selected& selected = classes.emplace_back(Selected{.phrases = fit.phrases, .bias = fit.parameters[0]});
      for (int index = 0; index < std::ssize(fit.phrases); ++index) {
        selected.weights.push_back(fit.parameters[index + 1] / scale_);
        selected.bias -= selected.weights.back() * means_[fit.phrases[index]];
      }
    }
    return classes;
  }

 private:
  void refit() {
    for (bool changed = true; changed;) {
      const MarkModel model(scores_, fits_);
      const Matrix parameters = fit_softmax(model, *examples_, ridge, model.parameters(fits_));
      changed = false;
      for (int label = 0; label < parameters.rows(); ++label) {
        fits_[label].parameters = parameters.row(label).head(fits_[label].parameters.size());
        changed |= fits_[label].remove_negative();
      }
    }
  }

  const Examples* examples_;
  const SelectionRules* rules_;
  Vector means_;
  float scale_ = 1;
  Matrix scores_;
  std::vector<Fit> fits_;
};

}  // namespace

std::vector<Selected> select_marks(const Matrix& scores, const Examples& examples,
                                   const SelectionRules& rules) {
  Selector selector(scores, examples, rules);

  for (int round = 0; round < rules.marks && selector.round(&Moves::grow);) ++round;
  const auto improve = [](const Moves& moves, const Fit& fit) { return moves.grow(moves.swap(fit)); };
  for (int round = 0; round < swap_rounds && selector.round(improve);) ++round;
  while (selector.round(&Moves::prune)) {
  }
  return selector.result();
}

Matrix class_scores(const std::vector<Selected>& classes, const Matrix& scores) {
  Matrix totals(classes.size(), scores.cols());
  for (int label = 0; label < totals.rows(); ++label) {
    totals.row(label).setConstant(classes[label].bias);
    for (std::size_t index = 0; index < classes[label].phrases.size(); ++index) {
      totals.row(label) += classes[label].weights[index] * scores.row(classes[label].phrases[index]);
    }
  }
  return totals;
}

}  // namespace fieldmark
