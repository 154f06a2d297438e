#include "fieldmark/study/models/engine.hpp"

#include <utility>

#include "fieldmark/base/blocks.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/plan.hpp"
#include "fieldmark/model/onnx_classifier.hpp"

namespace fieldmark {

std::size_t ExplainerRecipe::group_size(const Predictor& model) const {
  if (black_box) return inputs_per_batch({.baseline = references, .picture = picture}, *black_box);
  return ExplanationPlan(*network_of(model).graph(), backward, references.rows()).rows;
}

LocalExplainer::LocalExplainer(std::shared_ptr<const Predictor> model, const ExplainerRecipe& recipe)
    : model_(std::move(model)), least_block_(thread_count()) {
  if (!recipe.black_box) {
    graph_explainer_ =
        std::make_unique<GraphExplainer>(network_of(*model_).graph(), recipe.references, recipe.backward);
    least_block_ = graph_explainer_->block_size();
    return;
  }
  least_block_ *= recipe.group_size(*model_);
  box_options_ = *recipe.black_box;
  box_ = {[model = model_](const Matrix& altered) { return model->logits(altered); }, recipe.references,
          recipe.picture};
  // Compiles the model now, for all threads, so that they do not wait for it.
  std::ignore = model_->logits(box_.baseline);
}

Attributions LocalExplainer::explain_part(const ExplainerTask& task, std::size_t first, std::size_t count,
                                          const Progress& progress) const {
  const auto inputs =
      task.inputs.middleRows(static_cast<Eigen::Index>(first), static_cast<Eigen::Index>(count));
  const auto targets = std::span(task.targets).subspan(first, count);
  if (graph_explainer_) return graph_explainer_->explain(inputs, targets, progress);
  const auto seeds = std::span(task.seeds).subspan(first, count);
  return {.relevance = explain_black_box(box_, inputs, targets, seeds, box_options_, progress)};
}

void LocalExplainer::explain(std::span<const int> rows, const TaskFlow& flow, Tally& tally) {
  // Light inputs go in longer blocks, since threads wait for each other at the end of each.
  const std::size_t light = graph_explainer_ ? (512 + least_block_ - 1) / least_block_ : 8;
  for (const auto block : blocks_of(rows, least_block_ * (model_->input().is_heavy() ? 1 : light))) {
    std::int64_t told = 0;
    const Progress within{
        .step = [&](const Step& step) { tally.add(step.done - std::exchange(told, step.done)); }};
    flow.take(explain_part(flow.make(block), 0, block.size(), within));
  }
}

}  // namespace fieldmark
