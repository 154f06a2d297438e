#include "fieldmark/study/models/explainer.hpp"

#include <algorithm>
#include <utility>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/black_box.hpp"
#include "fieldmark/explain/hog.hpp"
#include "fieldmark/study/models/references.hpp"

namespace fieldmark {
namespace {

using MappedMatrix = Eigen::Map<const Matrix>;

Matrix summed_over_channels(const float* values, const InputForm& form) {
  const int pixels = form.height * form.width;
  const RowVector sums =
      form.layout == InputLayout::channels_last
          ? RowVector(MappedMatrix(values, pixels, form.channels).rowwise().sum().transpose())
          : RowVector(MappedMatrix(values, form.channels, pixels).colwise().sum());
  return MappedMatrix(sums.data(), form.height, form.width);
}

ExplainerSettings settings_for(const std::optional<ModelLayer>& layer, const ModelOptions& options) {
  return {.method = options.explainer == "gradient" ? BackwardMethod::gradient : BackwardMethod::deepshap,
          .layer = layer ? layer->tensor : ""};
}

}  // namespace

void check_explainer(const OnnxClassifier& classifier, const InputForm& form,
                     const std::optional<ModelLayer>& layer, const ModelOptions& options) {
  if (options.hog && (!form.is_picture() || (layer && layer->grid_width == 0)))
    throw UsageError("--hog needs a map, but {} is not laid out as an image",
                     layer ? layer->name : "the input");
  if (options.is_black_box()) return;
  try {
    check_explainable(*classifier.graph(), settings_for(layer, options));
  } catch (const UnsupportedOperatorError& failure) {
    throw Error("{}. --explainer lime and --explainer loo need only the model's predictions", failure.what());
  }
}

ModelExplainer::ModelExplainer(const JoinedModel& model, std::optional<ModelLayer> layer,
                               const ModelOptions& options, const DataOptions& data, const Progress& progress)
    : model_(&model), layer_(std::move(layer)), options_(options), seed_(data.seed) {
  const bool is_gradient = options.explainer == "gradient";
  const Matrix references =
      is_gradient ? Matrix(0, model.feed.form.size()) : choose_references(model, options, data, progress);
  reference_count_ = static_cast<int>(references.rows());
  if (options.is_black_box()) {
    baseline_ = references.colwise().mean();
    // Compiles the model now, so that the threads do not wait for it.
    std::ignore = model.classifier.logits(baseline_);
    return;
  }
  graph_explainer_ =
      std::make_unique<GraphExplainer>(model.classifier.graph(), references, settings_for(layer_, options));
  if (layer_ && graph_explainer_->layer_is_bypassed()) {
    progress.note(fmt::format("A connection passes {} by, so its relevance is only a part of the logit.",
                              layer_->name));
  }
}

Matrix ModelExplainer::explain_from_outside(const Matrix& inputs, std::span<const int> rows,
                                            std::span<const int> targets, Tally& tally) const {
  const InputForm& form = model_->feed.form;
  BlackBox box{[this](const Matrix& altered) { return model_->classifier.logits(altered); }, baseline_};
  if (form.is_picture())
    box.picture = {form.channels, form.height, form.width, form.layout == InputLayout::channels_last};
  const BlackBoxOptions settings{options_.segments, options_.samples};
  Matrix values(inputs.rows(), inputs.cols());
  parallel_for(rows.size(), [&](int index) {
    const std::uint64_t seed = seed_ + model_->feed.items[rows[index]].source_row;
    values.row(index) = options_.explainer == "lime"
                            ? explain_by_lime(box, inputs.row(index), targets[index], settings, seed)
                            : explain_by_leaving_out(box, inputs.row(index), targets[index], settings);
    tally.add(1);
  });
  return values;
}

ExplainedBlock ModelExplainer::explain_block(std::span<const int> rows, std::span<const int> targets,
                                             Tally& tally) {
  FedBlock inputs = model_->feed.read(rows);
  Attributions found;
  if (graph_explainer_) {
    std::int64_t told = 0;
    const Progress within{
        .step = [&](const Step& step) { tally.add(step.done - std::exchange(told, step.done)); }};
    found = graph_explainer_->explain(inputs.values, targets, within);
  } else {
    found.relevance = explain_from_outside(inputs.values, rows, targets, tally);
  }
  completeness_error_ = std::max(completeness_error_, found.worst_error);
  ExplainedBlock block{
      .rows = rows, .values = std::move(found.relevance), .frames = std::move(inputs.frames)};
  const InputForm& form = model_->feed.form;
  if (!form.is_picture() || (layer_ && layer_->grid_width == 0)) return block;
  block.maps.reserve(rows.size());
  for (int index = 0; index < std::ssize(rows); ++index) {
    block.maps.push_back(layer_
                             ? MappedMatrix(found.heat.row(index).data(), found.heat_height, found.heat_width)
                             : summed_over_channels(block.values.row(index).data(), form));
  }
  return block;
}

void ModelExplainer::explain(std::span<const int> rows, std::span<const int> targets,
                             const Progress& progress,
                             const std::function<void(const ExplainedBlock&)>& receive) {
  const ModelFeed& feed = model_->feed;
  const std::size_t least = graph_explainer_ ? graph_explainer_->block_size() : thread_count();
  const std::size_t light = graph_explainer_ ? 512 : 8 * thread_count();
  Tally tally(progress, "Explaining", rows.size());
  for_blocks(rows, feed.is_heavy() ? least : (light + least - 1) / least * least,
             [&](std::span<const int> block) {
               std::vector<int> outputs(block.size());
               std::ranges::transform(block, outputs.begin(), [&](int row) {
                 return targets[row] < 0 ? model_->predicted[row] : targets[row];
               });
               receive(explain_block(block, outputs, tally));
             });
}

Matrix hog_rows(const ExplainedBlock& block) {
  Matrix rows(block.maps.size(), hog_of_map(block.maps.at(0)).size());
  parallel_for(block.maps.size(), [&](int index) { rows.row(index) = hog_of_map(block.maps[index]); });
  return rows;
}

}  // namespace fieldmark
