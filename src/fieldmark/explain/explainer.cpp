#include "fieldmark/explain/explainer.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/explain/algebra.hpp"
#include "fieldmark/explain/audit.hpp"
#include "fieldmark/explain/passes.hpp"
#include "fieldmark/explain/plan.hpp"

namespace fieldmark {
namespace {

/// Rounding grows with the logits, however little the explained one has moved.
constexpr double floor_share = 0.01;

/// Enough references to tell which inputs are usually blank.
constexpr Eigen::Index base_references = 31;

/// What one lane of references has added up for the inputs of one backward pass.
struct LaneSums {
  Matrix relevance;
  Vector bypassing;
};

/// Inputs that are explained together.
struct Block {
  Eigen::Index count;
  KeptValues kept;
  Rows targets;
  Matrix seeds;
  std::vector<LaneSums> sums;  ///< Pass by pass, then lane by lane.
  Matrix reference_logits;
};

/// Reports finished pairs of an input and a reference as whole inputs, so that the count rises evenly.
class PairTally {
 public:
  PairTally(const Progress& progress, Eigen::Index inputs, Eigen::Index references)
      : tally_(progress, "Explaining", inputs, Step::Unit::images),
        references_(std::max<Eigen::Index>(references, 1)) {}

  void add(Eigen::Index pairs) {
    const Eigen::Index before = pairs_.fetch_add(pairs);
    tally_.add((before + pairs) / references_ - before / references_);
  }

 private:
  Tally tally_;
  Eigen::Index references_;
  std::atomic<Eigen::Index> pairs_ = 0;
};

void check_width(const MatrixView& values, const ov::Model& model, const char* role) {
  const std::int64_t width = size_of(shape_of(model.get_parameters().front()));
  if (values.rows() > 0 && values.cols() != width)
    throw Error("the model takes {} values, but each {} has {}", width, role, values.cols());
}

void check_logits(const MatrixView& logits, const char* role) {
  if (!logits.allFinite()) throw Error("the model's logits for {} are not finite numbers", role);
}

Matrix used_references(const MatrixView& references, BackwardMethod method) {
  if (method == BackwardMethod::gradient) return {};
  if (references.rows() == 0) throw Error("DeepSHAP needs at least one reference");
  return references;
}

void place(Matrix& whole, Eigen::Index height, Eigen::Index first, Matrix part) {
  if (part.rows() == height) return whole.swap(part);
  if (first == 0) whole.resize(height, part.cols());
  whole.middleRows(first, part.rows()) = part;
}

}  // namespace

class GraphExplainer::Engine {
 public:
  Engine(const ov::Model& model, const MatrixView& references, const ExplainerSettings& settings)
      : references_(used_references(references, settings.method)),
        tolerance_(settings.tolerance),
        plan_(model, settings, references_.rows()),
        passes_(plan_.graph, plan_.rows, plan_.forward_rows) {
    check_width(references_, *plan_.model, "reference");
    if (plan_.dense_entry) {
      const Eigen::Index count = std::min(base_references, references_.rows());
      plan_.dense_entry->choose_base(record_references(0, count)[plan_.end_index].topRows(count));
    }
    if (plan_.cached_count > 0) cached_ = record_references(0, plan_.cached_count);
    plan_.graph.forward = plan_.graph.backward = nullptr;  // Their rearranged weights are compiled now.
  }

  [[nodiscard]] const ExplanationPlan& plan() const { return plan_; }

  Attributions explain(const MatrixView& inputs, std::span<const int> targets, const Progress& progress) {
    check_width(inputs, *plan_.model, "input");
    if (std::ssize(targets) != inputs.rows())
      throw Error("there are {} targets for {} inputs", targets.size(), inputs.rows());
    Attributions result{.is_bypassed = plan_.graph.end_is_bypassed};
    PairTally tally(progress, inputs.rows(), references_.rows());
    for (Eigen::Index first = 0; first < inputs.rows(); first += plan_.block_size) {
      const Eigen::Index count = std::min<Eigen::Index>(plan_.block_size, inputs.rows() - first);
      Block block = start(inputs.middleRows(first, count), targets.subspan(first, count));
      Matrix values = references_.rows() > 0 ? relevance(block, tally) : gradients(block, tally);
      if (references_.rows() > 0) {
        const double error = check_completeness(block, values, inputs.middleRows(first, count));
        result.worst_error = std::max(result.worst_error, error);
      }
      place(result.logits, inputs.rows(), first, block.kept.front().topRows(count));
      place(result.heat, inputs.rows(), first, heat(block, values));
      if (plan_.layer) values = plan_.layer->by_channel(values);
      place(result.relevance, inputs.rows(), first, std::move(values));
    }
    if (plan_.layer) {
      result.heat_height = plan_.layer->layout().grid_height;
      result.heat_width = plan_.layer->layout().grid_width;
    }
    return result;
  }

 private:
  KeptValues record_references(Eigen::Index first, Eigen::Index count) {
    KeptValues kept = passes_.forward(references_.middleRows(first, count));
    check_logits(kept.front().topRows(count), "a reference");
    return kept;
  }

  Block start(const MatrixView& inputs, std::span<const int> targets) {
    const Eigen::Index spare = (plan_.rows - inputs.rows() % plan_.rows) % plan_.rows;
    Block block{inputs.rows(), passes_.forward(inputs, spare), Rows(targets.begin(), targets.end())};
    const Matrix& logits = block.kept.front();
    check_logits(logits.topRows(block.count), "an input");
    block.seeds = Matrix::Zero(block.count + spare, logits.cols());
    for (Eigen::Index row = 0; row < block.count; ++row) {
      int& target = block.targets[row];
      if (target >= logits.cols())
        throw Error("cannot explain logit {}: the model has {}, counted from 0", target, logits.cols());
      if (target < 0) logits.row(row).maxCoeff(&target);
      block.seeds(row, target) = 1;
    }
    return block;
  }

  [[nodiscard]] std::size_t pass_count(const Block& block) const { return block.seeds.rows() / plan_.rows; }

  /// The inputs in the pass that starts at `first`, without the spare rows.
  [[nodiscard]] Eigen::Index height(const Block& block, Eigen::Index first) const {
    return std::min<Eigen::Index>(plan_.rows, block.count - first);
  }

  Matrix gradients(const Block& block, PairTally& tally) {
    Matrix values(block.count, block.kept[plan_.end_index].cols());
    parallel_for(pass_count(block), [&](int pass) {
      const Eigen::Index first = Eigen::Index{pass} * plan_.rows;
      std::vector<Matrix> outputs;
      passes_.backward(block.seeds, block.kept, first, {}, 0, outputs);
      values.middleRows(first, height(block, first)) = outputs.front().topRows(height(block, first));
      tally.add(height(block, first));
    });
    if (!values.allFinite()) throw Error("the model's gradient at an input is not finite");
    return values;
  }

  /// Adds references `begin` to `begin + count`, whose activations are `references`.
  void add_references(Block& block, const KeptValues& references, Eigen::Index begin, Eigen::Index count,
                      PairTally& tally) {
    place(block.reference_logits, references_.rows(), begin, references.front().topRows(count));
    parallel_for(block.sums.size(), [&](int task) {
      const Eigen::Index first = Eigen::Index{task} / plan_.lanes * plan_.rows;
      LaneSums& sums = block.sums[task];
      std::vector<Matrix> outputs;
      for (Eigen::Index row = 0; row < count; ++row) {
        if ((begin + row) % plan_.lanes != task % plan_.lanes) continue;
        passes_.backward(block.seeds, block.kept, first, references, row, outputs);
        const auto reference = references[plan_.end_index].row(row);
        if (plan_.dense_entry) {
          plan_.dense_entry->add(sums.relevance, outputs.front(), reference);
        } else {
          const auto inputs = block.kept[plan_.end_index].middleRows(first, plan_.rows);
          sums.relevance += outputs.front().cwiseProduct(inputs.rowwise() - reference);
        }
        if (plan_.graph.end_is_bypassed) sums.bypassing += outputs[1].col(0);
        tally.add(height(block, first));
      }
    });
  }

  /// Leaves each pass's totals in its first lane.
  Matrix relevance(Block& block, PairTally& tally) {
    const Matrix& inputs = block.kept[plan_.end_index];
    block.sums.resize(pass_count(block) * plan_.lanes);
    parallel_for(block.sums.size(), [&](int task) {
      block.sums[task] = {plan_.dense_entry ? plan_.dense_entry->empty_sums(plan_.rows)
                                            : Matrix::Zero(plan_.rows, inputs.cols()),
                          Vector::Zero(plan_.rows)};
    });
    if (plan_.cached_count > 0) add_references(block, cached_, 0, plan_.cached_count, tally);
    for (Eigen::Index begin = plan_.cached_count; begin < references_.rows(); begin += plan_.chunk_size) {
      const Eigen::Index count = std::min(plan_.chunk_size, references_.rows() - begin);
      add_references(block, record_references(begin, count), begin, count, tally);
    }
    Matrix values(block.count, inputs.cols());
    parallel_for(pass_count(block), [&](int pass) {
      const Eigen::Index first = Eigen::Index{pass} * plan_.rows;
      LaneSums& total = block.sums[pass * plan_.lanes];
      for (const LaneSums& lane : std::span(&total + 1, plan_.lanes - 1)) {
        total.relevance += lane.relevance;
        total.bypassing += lane.bypassing;
      }
      if (plan_.dense_entry)
        total.relevance = plan_.dense_entry->relevance(total.relevance, inputs.middleRows(first, plan_.rows));
      values.middleRows(first, height(block, first)) =
          total.relevance.topRows(height(block, first)) / static_cast<float>(references_.rows());
    });
    return values;
  }

  /// Returns the worst error, which is within the tolerance.
  [[nodiscard]] double check_completeness(const Block& block, const Matrix& values,
                                          const MatrixView& inputs) const {
    const Eigen::RowVectorXd baseline = block.reference_logits.cast<double>().colwise().mean();
    const float reference_scale = block.reference_logits.cwiseAbs().maxCoeff();
    double worst = 0;
    for (Eigen::Index row = 0; row < block.count; ++row) {
      const auto logits = block.kept.front().row(row);
      const int target = block.targets[row];
      const double bypassing = block.sums[row / plan_.rows * plan_.lanes].bypassing[row % plan_.rows];
      const double sum = std::accumulate(values.row(row).begin(), values.row(row).end(),
                                         bypassing / static_cast<double>(references_.rows()));
      const double change = logits[target] - baseline[target];
      const double floor = floor_share * std::max(reference_scale, logits.cwiseAbs().maxCoeff());
      const double error = sum == change ? 0 : std::abs(sum - change) / std::max(std::abs(change), floor);
      if (std::isnan(error) || error > tolerance_) {
        throw Error(
            "an explanation is incomplete: its relevance sums to {:.6g}, but the logit changed by {:.6g}. "
            "Most is lost at the model's {}",
            sum, change,
            leakiest_node(*plan_.model, standard_rules(), plan_.end, inputs.row(row), target, references_));
      }
      worst = std::max(worst, error);
    }
    return worst;
  }

  [[nodiscard]] Matrix heat(const Block& block, const Matrix& values) const {
    if (!plan_.layer) return Matrix(block.count, 0);
    if (references_.rows() > 0) return plan_.layer->by_position(values);
    return plan_.layer->by_position(values.cwiseProduct(block.kept[plan_.end_index].topRows(block.count)));
  }

  Matrix references_;
  double tolerance_;
  ExplanationPlan plan_;
  CompiledPasses passes_;
  KeptValues cached_;
};

GraphExplainer::GraphExplainer(const std::shared_ptr<ov::Model>& model, const MatrixView& references,
                               const ExplainerSettings& settings)
    : engine_(std::make_unique<Engine>(*model, references, settings)) {}

GraphExplainer::~GraphExplainer() = default;

Attributions GraphExplainer::explain(const MatrixView& inputs, std::span<const int> targets,
                                     const Progress& progress) const {
  return engine_->explain(inputs, targets, progress);
}

int GraphExplainer::block_size() const { return engine_->plan().block_size; }

}  // namespace fieldmark
