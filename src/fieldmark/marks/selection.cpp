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
  MarkModel(const Matrix& scores, const std::vector<Fit>& fits) : scores_(&scores), fits_(&fits) {
    for (const Fit& fit : fits) width_ = std::max(width_, fit.parameters.size());
  }

  [[nodiscard]] Matrix parameters() const {
    Matrix parameters = Matrix::Zero(std::ssize(*fits_), width_);
    for (int label = 0; label < parameters.rows(); ++label)
      parameters.row(label).head(width_of(label)) = (*fits_)[label].parameters;
    return parameters;
  }

  [[nodiscard]] Matrix logits(const Matrix& parameters, ExampleBatch batch) const override {
    const MatrixView scores = scores_in(batch);
    Matrix logits(parameters.rows(), batch.count);
    for (int label = 0; label < logits.rows(); ++label) {
      logits.row(label).setConstant(parameters(label, 0));
      for (int index = 1; const int phrase : (*fits_)[label].phrases)
        logits.row(label) += parameters(label, index++) * scores.row(phrase);
    }
    return logits;
  }

  [[nodiscard]] Matrix pull_back(const Matrix& gradient, ExampleBatch batch) const override {
    const MatrixView scores = scores_in(batch);
    const RowVector ones = RowVector::Ones(batch.count);
    Matrix pulled = Matrix::Zero(gradient.rows(), width_);
    for (int label = 0; label < pulled.rows(); ++label) {
      pulled(label, 0) = ones.dot(gradient.row(label));
      for (int index = 1; const int phrase : (*fits_)[label].phrases)
        pulled(label, index++) = scores.row(phrase).dot(gradient.row(label));
    }
    return pulled;
  }

  /// Each class's own Hessian, one below the other.
  [[nodiscard]] Matrix hessian_parts(const Matrix& curvature, ExampleBatch batch) const override {
    Matrix parts = Matrix::Zero(curvature.rows() * width_, width_);
    for (int label = 0; label < curvature.rows(); ++label) {
      parts.block(label * width_, 0, width_of(label), width_of(label)) =
          hessian_of(features_of(scores_in(batch), (*fits_)[label].phrases), curvature.row(label));
    }
    return parts;
  }

  [[nodiscard]] std::function<Matrix(const Matrix&)> preconditioner(const Matrix& parts,
                                                                    float penalty) const override {
    std::vector<Matrix> inverses(fits_->size());
    for (int label = 0; label < std::ssize(inverses); ++label)
      inverses[label] =
          penalised_inverse(parts.block(label * width_, 0, width_of(label), width_of(label)), penalty);
    return [inverses = std::move(inverses)](Matrix residual) {
      for (int label = 0; label < residual.rows(); ++label) {
        auto used = residual.row(label).head(inverses[label].rows());
        used = used.lazyProduct(inverses[label]).eval();
      }
      return residual;
    };
  }

 private:
  [[nodiscard]] Eigen::Index width_of(int label) const { return (*fits_)[label].parameters.size(); }
  [[nodiscard]] MatrixView scores_in(ExampleBatch batch) const {
    return scores_->middleCols(batch.first, batch.count);
  }

  const Matrix* scores_;
  const std::vector<Fit>* fits_;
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

using Move = std::function<Fit(const Moves&, const Fit&)>;

class Selector {
 public:
  Selector(Matrix scores, const Examples& examples, const SelectionRules& rules)
      : examples_(&examples),
        rules_(&rules),
        means_(scores.rowwise().mean()),
        scores_(std::move(scores)),
        fits_(examples.class_count) {
    // One scale for all phrases, so that the ridge means the same with any encoder.
    for (Eigen::Index phrase = 0; phrase < scores_.rows(); ++phrase)
      scores_.row(phrase).array() -= means_[phrase];
    scale_ = scores_.size() == 0 ? 1 : std::max(std::sqrt(scores_.cwiseAbs2().mean()), 1e-6F);
    scores_ /= scale_;
    refit();
  }

  /// Lets every class make `move`, then fits all weights together. Gives how many classes changed their
  /// marks.
  int round(const Move& move) {
    const std::vector<Fit> before = fits_;
    move_each(move);
    refit();
    int changed = 0;
    for (std::size_t label = 0; label < before.size(); ++label)
      changed += std::ranges::is_permutation(before[label].phrases, fits_[label].phrases) ? 0 : 1;
    return changed;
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
  void move_each(const Move& move) {
    const MarkModel model(scores_, fits_);
    const Standings standings(all_logits(model, model.parameters(), *examples_));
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
  }

  void refit() {
    for (bool changed = true; changed;) {
      const MarkModel model(scores_, fits_);
      const Matrix parameters = fit_softmax(model, *examples_, ridge, model.parameters());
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

std::vector<Selected> select_marks(Matrix scores, const Examples& examples, const SelectionRules& rules,
                                   const std::function<void(double)>& report) {
  Selector selector(std::move(scores), examples, rules);
  const double rounds = rules.marks + swap_rounds + 1;
  for (int round = 0; round < rules.marks && selector.round(&Moves::grow) > 0;) report(++round / rounds);
  const auto improve = [](const Moves& moves, const Fit& fit) { return moves.grow(moves.swap(fit)); };
  for (int round = 0; round < swap_rounds && selector.round(improve) > 0;)
    report((rules.marks + ++round) / rounds);
  // Among many classes, each round leaves a few marks that have only just become spare.
  constexpr int one_in = 20;
  while (one_in * selector.round(&Moves::prune) >= examples.class_count) {
  }
  report(1);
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
