#pragma once

#include <functional>
#include <memory>
#include <span>

#include "fieldmark/base/tally.hpp"
#include "fieldmark/explain/black_box.hpp"
#include "fieldmark/explain/explainer.hpp"
#include "fieldmark/model/predictor.hpp"

namespace fieldmark {

/// All that decides a model's explanations, but for the model.
struct ExplainerRecipe {
  std::optional<BlackBoxOptions> black_box;  ///< Set for LIME and leave-one-out.
  std::optional<PictureShape> picture;       ///< For those, where the inputs are pictures.
  ExplainerSettings backward;                ///< For the other two.
  Matrix references;                         ///< For a black box, only their mean.

  /// How many inputs go through the model together. Their places in such a group can change the last bit, so
  /// every engine starts its tasks at multiples of this.
  [[nodiscard]] std::size_t group_size(const Predictor& model) const;
};

/// Some inputs to explain, a row each, with an output and a seed for each.
struct ExplainerTask {
  Matrix inputs;
  std::vector<int> targets;
  std::vector<std::uint64_t> seeds;
};

/// Where an engine gets its tasks, and where it hands their results, in the same order. Both are called on
/// the caller's thread, and several tasks may be made before the first result.
struct TaskFlow {
  std::function<ExplainerTask(std::span<const int> rows)> make;
  std::function<void(Attributions)> take;
};

/// What does the work of explaining: this machine, or others.
class ExplainerEngine {
 public:
  virtual ~ExplainerEngine() = default;

  /// Cuts `rows` into tasks of the size that suits it, and counts them in `tally` as they are done.
  virtual void explain(std::span<const int> rows, const TaskFlow& flow, Tally& tally) = 0;
};

class LocalExplainer : public ExplainerEngine {
 public:
  LocalExplainer(std::shared_ptr<const Predictor> model, const ExplainerRecipe& recipe);

  void explain(std::span<const int> rows, const TaskFlow& flow, Tally& tally) override;

  /// `count` rows of a task, from `first` on. It may be called from several threads.
  [[nodiscard]] Attributions explain_part(const ExplainerTask& task, std::size_t first, std::size_t count,
                                          const Progress& progress = {}) const;

  /// The fewest inputs that keep busy the threads that it was made with.
  [[nodiscard]] std::size_t least_block() const { return least_block_; }

 private:
  std::shared_ptr<const Predictor> model_;
  std::unique_ptr<GraphExplainer> graph_explainer_;
  BlackBox box_;
  BlackBoxOptions box_options_;
  std::size_t least_block_;
};

}  // namespace fieldmark
