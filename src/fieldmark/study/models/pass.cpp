#include "fieldmark/study/models/pass.hpp"

#include "fieldmark/base/blocks.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/study/inputs/sample.hpp"

namespace fieldmark {

ModelPass::ModelPass(const Predictor& classifier, ModelFeed& feed, std::vector<ModelLayer> layers,
                     const Progress& progress)
    : predicted(feed.items.size(), -1),
      failures(feed.items.size()),
      classifier_(&classifier),
      feed_(&feed),
      layers_(std::move(layers)),
      progress_(&progress),
      tally_(progress, "Running the model", feed.items.size()) {
  activations.reserve(layers_.size());
  for (const ModelLayer& layer : layers_) activations.emplace_back(feed.items.size(), layer.channels());
}

void ModelPass::run(Rows rows) {
  std::erase_if(rows, [&](int row) { return predicted[row] >= 0; });
  for (const auto block : blocks_of(rows, feed_->block_rows())) run_block(block);
}

Rows ModelPass::finish(Dataset& dataset) {
  run(all_rows(feed_->items.size()));
  dataset.items = feed_->items;
  Rows kept = skip_items(dataset, failures);
  report_skipped(dataset, *progress_);
  return kept;
}

void ModelPass::run_block(std::span<const int> rows) {
  const FedBlock block = feed_->try_read(rows);
  const ForwardPass pass = classifier_->forward(block.values, layers_);
  const std::vector<int> outputs = top_outputs(pass.logits);
  parallel_for(rows.size(), [&](int index) {
    const int row = rows[index];
    Item& item = feed_->items[row];
    failures[row] = block.failures[index];
    if (failures[row].empty() && !pass.logits.row(index).allFinite())
      throw Error("the model's logits for {} are not finite",
                  item.path.empty() ? fmt::format("row {}", row) : item.path);
    if (failures[row].empty() && item.hash.empty() && !feed_->values) item.hash = picture_hash(item);
    predicted[row] = outputs[index];
    for (std::size_t layer = 0; layer < layers_.size(); ++layer)
      activations[layer].row(row) = pass.activations[layer].row(index);
  });
  tally_.add(rows.size());
}

std::vector<int> top_outputs(const Matrix& logits) {
  std::vector<int> outputs(logits.rows());
  for (int row = 0; row < logits.rows(); ++row) logits.row(row).maxCoeff(&outputs[row]);
  return outputs;
}

}  // namespace fieldmark
