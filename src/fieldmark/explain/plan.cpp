#include "fieldmark/explain/plan.hpp"

#include <algorithm>
#include <bit>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/algebra.hpp"
#include "fieldmark/runtime/batching.hpp"

namespace fieldmark {
namespace {

/// Input and kept values per backward pass: enough to fill the products, few enough to stay near the
/// processor.
constexpr std::int64_t values_per_pass = 3 << 19;
constexpr std::int64_t most_rows = 256;
constexpr int most_lanes = 16;

Node end_of(const ov::Model& model, const std::string& layer) {
  if (layer.empty()) return model.get_parameters().front();
  Node tensor = find_value(model, layer);
  if (tensor.get_node() == nullptr)
    throw Error("the model has no tensor named '{}' on the way to its logits", layer);
  return tensor;
}

std::int64_t input_size(const ExplanationPlan& plan) { return size_of(shape_of(plan.model->input())); }

std::int64_t kept_size(const BackwardGraph& graph) {
  std::int64_t size = 0;
  for (const Node& tensor : graph.forward->outputs()) size += size_of(shape_of(tensor));
  return size;
}

/// If all references fit, they are computed once. Otherwise half the budget goes to inputs, since each block
/// of inputs pays for computing the references that are not cached.
void share_budget(ExplanationPlan& plan, std::int64_t budget, std::int64_t kept, Eigen::Index references) {
  const std::int64_t values = budget / std::int64_t{sizeof(float)};
  const std::int64_t per_pass =
      plan.rows * (input_size(plan) + kept + plan.lanes * size_of(shape_of(plan.end)));
  const std::int64_t busy = thread_count() * ((4 + plan.lanes - 1) / plan.lanes);
  const std::int64_t beside_references = (values - references * kept) / per_pass;
  const bool all_fit = beside_references * plan.lanes >= thread_count() || references == 0;
  const std::int64_t passes =
      std::max<std::int64_t>(all_fit ? std::min(busy, beside_references) : values / 2 / per_pass, 1);
  plan.block_size = static_cast<int>(passes * plan.rows);
  const std::int64_t room = std::max<std::int64_t>((values - passes * per_pass) / kept, 1);
  plan.chunk_size = std::min<std::int64_t>(room, std::max({thread_count(), plan.forward_rows, 4}));
  plan.cached_count = all_fit ? references : std::min(references, room - plan.chunk_size);
}

}  // namespace

void check_explainable(const ov::Model& model, const ExplainerSettings& settings) {
  const GraphPointer simplified = simplified_model(model);
  build_backward(*simplified, standard_rules(), {.end = end_of(*simplified, settings.layer)});
}

ExplanationPlan::ExplanationPlan(const ov::Model& original, const ExplainerSettings& settings,
                                 Eigen::Index reference_count)
    : model(simplified_model(original)), end(end_of(*model, settings.layer)) {
  BackwardOptions options{.with_reference = reference_count > 0};
  if (settings.layer.empty() && options.with_reference) dense_entry = DenseEntry::find(*model);
  options.end = dense_entry ? dense_entry->output() : end;
  options.also_keep = {dense_entry ? dense_entry->input() : end};
  end_index = options.also_keep.front() == model->get_results().front()->input_value(0) ? 0 : 1;
  graph = build_backward(*model, standard_rules(), options);
  if (!settings.layer.empty()) layer.emplace(end, model->get_parameters().front());

  const std::int64_t kept = kept_size(graph);
  const std::uint64_t fitting =
      std::clamp<std::int64_t>(values_per_pass / (input_size(*this) + kept), 1, most_rows);
  rows = static_cast<int>(std::bit_floor(fitting));
  lanes = std::max(1, std::min(most_lanes / rows, static_cast<int>(reference_count)));
  if (rows > 1) {
    options.rows = rows;
    graph = build_backward(*model, standard_rules(), options);
  }
  if (GraphPointer wider =
          gains_from_batches(*graph.forward) ? with_batch(*graph.forward, 1, rows) : nullptr) {
    forward_rows = rows;
    graph.forward = std::move(wider);
  }
  share_budget(*this, settings.memory_budget, kept, reference_count);
}

}  // namespace fieldmark
