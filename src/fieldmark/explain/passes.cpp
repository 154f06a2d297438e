#include "fieldmark/explain/passes.hpp"

#include <algorithm>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/algebra.hpp"

namespace fieldmark {
namespace {

/// Whether a copy per thread is cheap, both to compile and to hold.
bool is_small(const ov::Model& graph) {
  constexpr std::size_t most_nodes = 200;
  constexpr std::int64_t most_weights = 1 << 22;
  const ov::NodeVector nodes = graph.get_ops();
  std::int64_t weights = 0;
  for (const auto& node : nodes)
    weights += made_by(node->output(0), "Constant") ? size_of(shape_of(node)) : 0;
  return nodes.size() <= most_nodes && weights <= most_weights;
}

}  // namespace

CompiledPasses::CompiledPasses(const BackwardGraph& graph, int rows, int forward_rows)
    : rows_(rows),
      forward_rows_(forward_rows),
      forward_(graph.forward, Arithmetic::float32),
      kept_sizes_(forward_.output_sizes()) {
  if (is_small(*graph.backward)) {
    small_backward_ = graph.backward;
  } else {
    shared_backward_ = std::make_shared<Network>(graph.backward, Arithmetic::float32);
  }
  idle_.push_back(take_backward());
  output_sizes_ = idle_.front()->output_sizes();
}

std::shared_ptr<Network> CompiledPasses::take_backward() {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Network> network = shared_backward_;
  if (!idle_.empty()) {
    network = std::move(idle_.back());
    idle_.pop_back();
  } else if (!network) {
    with_threads(1, [&] { network = std::make_shared<Network>(small_backward_, Arithmetic::float32); });
  }
  return network;
}

KeptValues CompiledPasses::forward(const MatrixView& inputs, Eigen::Index spare_rows) {
  const Eigen::Index runs = (inputs.rows() + forward_rows_ - 1) / forward_rows_;
  const Eigen::Index height = std::max(runs * forward_rows_, inputs.rows() + spare_rows);
  KeptValues kept;
  kept.reserve(kept_sizes_.size());
  for (const Eigen::Index size : kept_sizes_)
    kept.emplace_back(height, size / forward_rows_).bottomRows(height - inputs.rows()).setZero();
  parallel_for(runs, [&](int run) {
    const Eigen::Index first = Eigen::Index{run} * forward_rows_;
    const Eigen::Index count = std::min<Eigen::Index>(forward_rows_, inputs.rows() - first);
    Matrix batch = Matrix::Zero(forward_rows_, inputs.cols());
    batch.topRows(count) = inputs.middleRows(first, count);
    std::vector<float*> outputs;
    outputs.reserve(kept.size());
    for (Matrix& tensor : kept) outputs.push_back(tensor.row(first).data());
    forward_.run(std::vector<const float*>{batch.data()}, outputs);
  });
  return kept;
}

void CompiledPasses::backward(const Matrix& seeds, const KeptValues& inputs, Eigen::Index first,
                              const KeptValues& references, Eigen::Index reference,
                              std::vector<Matrix>& outputs) {
  std::vector<const float*> sources{seeds.row(first).data()};
  sources.reserve(1 + inputs.size() + references.size());
  for (const Matrix& tensor : inputs) sources.push_back(tensor.row(first).data());
  for (const Matrix& tensor : references) sources.push_back(tensor.row(reference).data());
  outputs.resize(output_sizes_.size());
  std::vector<float*> targets(outputs.size());
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    outputs[index].resize(rows_, output_sizes_[index] / rows_);
    targets[index] = outputs[index].data();
  }
  std::shared_ptr<Network> network = take_backward();
  network->run(sources, targets);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(network));
}

VectorJacobian::VectorJacobian(const ov::Model& model, int batch) : batch_(batch) {
  const auto simplified = simplified_model(model, batch);
  width_ = size_of(shape_of(simplified->get_parameters().front())) / batch;
  passes_ = std::make_unique<CompiledPasses>(build_backward(*simplified, standard_rules()), 1);
}

VectorJacobian::~VectorJacobian() = default;

Matrix VectorJacobian::gradient(const Matrix& inputs, const Seed& seed) {
  if (inputs.rows() != batch_ || inputs.cols() != width_)
    throw Error("a gradient needs {} x {} inputs, not {} x {}", batch_, width_, inputs.rows(), inputs.cols());
  // To the two graphs, the whole batch is one row.
  const KeptValues kept = passes_->forward(Eigen::Map<const Matrix>(inputs.data(), 1, inputs.size()));
  const Matrix seeds = seed(kept.front().reshaped<Eigen::RowMajor>(batch_, Eigen::AutoSize));
  if (seeds.size() != kept.front().size())
    throw Error("a gradient needs a seed of {} values, not {}", kept.front().size(), seeds.size());
  std::vector<Matrix> outputs;
  passes_->backward(seeds, kept, 0, {}, 0, outputs);
  return outputs.front().reshaped<Eigen::RowMajor>(batch_, width_);
}

}  // namespace fieldmark
