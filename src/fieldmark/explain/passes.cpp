#include "fieldmark/explain/passes.hpp"

#include <algorithm>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/algebra.hpp"

namespace fieldmark {

CompiledPasses::CompiledPasses(const BackwardGraph& graph, int rows, int forward_rows)
    : rows_(rows),
      forward_rows_(forward_rows),
      forward_(graph.forward, Arithmetic::float32),
      backward_(graph.backward, Arithmetic::float32),
      kept_sizes_(forward_.output_sizes()),
      output_sizes_(backward_.output_sizes()) {}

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
  backward_.run(sources, targets);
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
