#include "fieldmark/study/models/explainer.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/explain/hog.hpp"
#include "fieldmark/study/models/references.hpp"
#include "fieldmark/study/models/remote.hpp"

namespace fieldmark {
namespace {

using MappedMatrix = Eigen::Map<const Matrix>;

ExplainerSettings settings_for(const std::optional<ModelLayer>& layer, const ModelOptions& options) {
  return {.method = options.explainer == "gradient" ? BackwardMethod::gradient : BackwardMethod::deepshap,
          .layer = layer ? layer->tensor : ""};
}

ExplainerRecipe recipe_for(const InputForm& form, const std::optional<ModelLayer>& layer, Matrix references,
                           const ModelOptions& options) {
  if (!options.is_black_box())
    return {.backward = settings_for(layer, options), .references = std::move(references)};
  const auto method = options.explainer == "lime" ? BlackBoxMethod::lime : BlackBoxMethod::leave_one_out;
  // In double, so that a value that all references share is its own mean.
  ExplainerRecipe recipe{.black_box = BlackBoxOptions{method, options.segments, options.samples},
                         .references = references.cast<double>().colwise().mean().cast<float>()};
  if (form.is_picture())
    recipe.picture = {form.channels, form.height, form.width, form.layout == InputLayout::channels_last};
  return recipe;
}

}  // namespace

void check_explainer(const Predictor& classifier, const InputForm& form,
                     const std::optional<ModelLayer>& layer, const ModelOptions& options) {
  if (options.hog && (!form.is_picture() || (layer && layer->grid_width == 0)))
    throw UsageError("--hog needs a map, but {} is not laid out as an image",
                     layer ? layer->name : "the input");
  if (options.is_black_box()) return;
  try {
    check_explainable(*network_of(classifier).graph(), settings_for(layer, options));
  } catch (const UnsupportedOperatorError& failure) {
    throw Error("{}. --explainer lime and --explainer loo need only the model's predictions", failure.what());
  }
}

ModelExplainer::ModelExplainer(const JoinedModel& model, std::optional<ModelLayer> layer,
                               const ModelOptions& options, const DataOptions& data, const Progress& progress)
    : model_(&model), layer_(std::move(layer)), seed_(data.seed) {
  const InputForm& form = model.feed.form;
  Matrix references = options.explainer == "gradient" ? Matrix(0, form.size())
                                                      : choose_references(model, options, data, progress);
  reference_count_ = static_cast<int>(references.rows());
  const ExplainerRecipe recipe = recipe_for(form, layer_, std::move(references), options);
  if (data.machines.workers) {
    engine_ = std::make_unique<RemoteExplainer>(*model.classifier, recipe, data.machines.workers, progress);
  } else {
    engine_ = std::make_unique<LocalExplainer>(model.classifier, recipe);
  }
}

ExplainerTask ModelExplainer::task_for(Matrix inputs, std::span<const int> rows,
                                       std::span<const int> targets) const {
  ExplainerTask task{std::move(inputs), std::vector<int>(rows.size()),
                     std::vector<std::uint64_t>(rows.size())};
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const int row = rows[index];
    task.targets[index] = targets[row] < 0 ? model_->predicted[row] : targets[row];
    task.seeds[index] = seed_ + model_->feed.items[row].source_row;
  }
  return task;
}

void ModelExplainer::fill(ExplainedBlock& block, Attributions found, const Progress& progress) {
  completeness_error_ = std::max(completeness_error_, found.worst_error);
  if (layer_ && found.is_bypassed && !std::exchange(has_told_bypass_, true)) {
    progress.note(fmt::format("A connection passes {} by, so its relevance is only a part of the logit.",
                              layer_->name));
  }
  block.values = std::move(found.relevance);
  const InputForm& form = model_->feed.form;
  if (!form.is_picture() || (layer_ && layer_->grid_width == 0)) return;
  block.maps.reserve(block.rows.size());
  for (int index = 0; index < std::ssize(block.rows); ++index) {
    block.maps.push_back(layer_
                             ? MappedMatrix(found.heat.row(index).data(), found.heat_height, found.heat_width)
                             : summed_over_channels(block.values.row(index).data(), form));
  }
}

void ModelExplainer::explain(std::span<const int> rows, std::span<const int> targets,
                             const Progress& progress,
                             const std::function<void(const ExplainedBlock&)>& receive) {
  std::queue<ExplainedBlock> awaited;
  const auto make = [&](std::span<const int> block) {
    FedBlock inputs = model_->feed.read(block);
    awaited.push({.rows = block, .frames = std::move(inputs.frames)});
    return task_for(std::move(inputs.values), block, targets);
  };
  const auto take = [&](Attributions found) {
    fill(awaited.front(), std::move(found), progress);
    receive(awaited.front());
    awaited.pop();
  };
  Tally tally(progress, "Explaining", rows.size());
  engine_->explain(rows, {make, take}, tally);
}

Matrix summed_over_channels(const float* values, const InputForm& form) {
  // Not Eigen's sums, whose order can depend on where in a block the row lies.
  const int pixels = form.height * form.width;
  const bool is_last = form.layout == InputLayout::channels_last;
  Matrix sums = Matrix::Zero(form.height, form.width);
  for (int channel = 0; channel < form.channels; ++channel) {
    for (int pixel = 0; pixel < pixels; ++pixel)
      sums(pixel) += values[is_last ? (pixel * form.channels) + channel : (channel * pixels) + pixel];
  }
  return sums;
}

Matrix hog_rows(const ExplainedBlock& block) {
  Matrix rows(block.maps.size(), hog_of_map(block.maps.at(0)).size());
  parallel_for(block.maps.size(), [&](int index) { rows.row(index) = hog_of_map(block.maps[index]); });
  return rows;
}

}  // namespace fieldmark
