#include "fieldmark/explain/plan.hpp"

#include <openvino/op/matmul.hpp>
#include <openvino/op/util/binary_elementwise_arithmetic.hpp>
#include <openvino/op/util/unary_elementwise_arithmetic.hpp>

#include <algorithm>
#include <bit>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/tape.hpp"

namespace fieldmark {
namespace {

/// Kept values per backward pass: enough to fill the products, few enough to
/// stay near the processor.
constexpr std::int64_t values_per_pass = 1 << 20;
constexpr std::int64_t most_rows = 256;
constexpr int most_lanes = 16;

Node tensor_named(const ov::Model& model, const std::string& name) {
  for (const auto& node : model.get_ordered_ops()) {
    for (const Node& tensor : node->outputs()) {
      if (tensor.get_names().contains(name)) return tensor;
    }
  }
  throw Error("the model has no tensor named '{}' on the way to its logits", name);
}

std::int64_t kept_size(const BackwardGraph& graph) {
  std::int64_t size = 0;
  for (const Node& tensor : graph.forward->outputs()) size += size_of(shape_of(tensor));
  return size;
}

bool is_reshape(const Node& tensor) {
  return made_by(tensor, "Reshape") || made_by(tensor, "Squeeze") || made_by(tensor, "Unsqueeze");
}

/// Whether the node treats the steps of its first axis apart, and that axis is
/// 1 on both sides.
bool works_by_row(const std::shared_ptr<ov::Node>& node) {
  const Node output = node->output(0);
  if (made_by(output, "Constant") || made_by(output, "Parameter") || made_by(output, "Result")) return true;
  if (output.get_shape().size() < 2 || output.get_shape().front() != 1) return false;
  if (const auto product = ov::as_type_ptr<ov::op::v0::MatMul>(node))
    return made_by(node->input_value(1), "Constant") && !product->get_transpose_a() &&
           node->get_input_shape(1).size() == 2;
  const auto is_aligned = [&](const Node& input) {
    return made_by(input, "Constant") || input.get_shape().size() == output.get_shape().size();
  };
  const bool is_elementwise = ov::is_type<ov::op::util::UnaryElementwiseArithmetic>(node) ||
                              ov::is_type<ov::op::util::BinaryElementwiseArithmetic>(node) ||
                              made_by(output, "Convert") || made_by(output, "PRelu");
  return is_reshape(output) || (is_elementwise && std::ranges::all_of(node->input_values(), is_aligned));
}

/// A dense net's forward graph for `rows` inputs at a time. Reshapes have the
/// batch of 1 written into them.
std::shared_ptr<ov::Model> widened(const ov::Model& forward, int rows) {
  std::shared_ptr<ov::Model> copy = forward.clone();
  for (const auto& node : copy->get_ordered_ops()) {
    if (!is_reshape(node->output(0))) continue;
    const Node wider = reshape(node->input_value(0), stacked(shape_of(node), -1));
    for (auto consumer : node->output(0).get_target_inputs()) consumer.replace_source_output(wider);
  }
  const auto input = copy->get_parameters().front();
  input->set_partial_shape(stacked(shape_of(input), rows));
  copy->validate_nodes_and_infer_types();
  return copy;
}

/// If all references fit, they are computed once. Otherwise half the budget
/// goes to inputs, since each block of inputs pays for computing the references
/// that are not cached.
void share_budget(ExplanationPlan& plan, std::int64_t budget, std::int64_t kept, Eigen::Index references) {
  const std::int64_t values = budget / std::int64_t{sizeof(float)};
  const std::int64_t per_pass = plan.rows * (kept + plan.lanes * size_of(shape_of(plan.end)));
  const std::int64_t busy = (4 * thread_count() + plan.lanes - 1) / plan.lanes;
  const std::int64_t beside_references = (values - references * kept) / per_pass;
  const bool all_fit = beside_references * plan.lanes >= thread_count() || references == 0;
  const std::int64_t passes =
      std::clamp<std::int64_t>(all_fit ? std::min(busy, beside_references) : values / 2 / per_pass, 1, 64);
  plan.block_size = static_cast<int>(passes * plan.rows);
  const std::int64_t room = std::max<std::int64_t>((values - passes * per_pass) / kept, 1);
  plan.chunk_size = std::min<std::int64_t>(room, std::max({thread_count(), plan.forward_rows, 4}));
  plan.cached_count = all_fit ? references : std::min(references, room - plan.chunk_size);
}

}  // namespace

ExplanationPlan::ExplanationPlan(const ov::Model& original, const ExplainerSettings& settings,
                                 Eigen::Index reference_count)
    : model(simplified_model(original)), end(model->get_parameters().front()) {
  BackwardOptions options{.with_reference = reference_count > 0};
  if (!settings.layer.empty()) {
    end = tensor_named(*model, settings.layer);
  } else if (options.with_reference) {
    dense_entry = DenseEntry::find(*model);
  }
  options.end = dense_entry ? dense_entry->output() : end;
  options.also_keep = {dense_entry ? dense_entry->input() : end};
  end_index = options.also_keep.front() == model->get_results().front()->input_value(0) ? 0 : 1;
  graph = build_backward(*model, standard_rules(), options);
  if (!settings.layer.empty()) layer.emplace(end, model->get_parameters().front());

  const std::int64_t kept = kept_size(graph);
  rows = static_cast<int>(
      std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(values_per_pass / kept, 1, most_rows)));
  lanes = static_cast<int>(
      std::clamp<Eigen::Index>(std::min<Eigen::Index>(most_lanes / rows, reference_count), 1, most_lanes));
  if (rows > 1) {
    options.rows = rows;
    graph = build_backward(*model, standard_rules(), options);
  }
  if (rows > 1 && std::ranges::all_of(graph.forward->get_ops(), works_by_row)) {
    forward_rows = rows;
    graph.forward = widened(*graph.forward, rows);
  }
  share_budget(*this, settings.memory_budget, kept, reference_count);
}

}  // namespace fieldmark
