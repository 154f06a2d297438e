#include "fieldmark/study/models/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fieldmark/base/blocks.hpp"
#include "fieldmark/model/agreement.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/models/explainer.hpp"
#include "fieldmark/study/models/maps.hpp"
#include "fieldmark/study/models/train_job.hpp"

namespace fieldmark {
namespace {

constexpr int largest_small_side = 32;

bool is_small(const InputForm& form) { return std::max(form.width, form.height) <= largest_small_side; }

/// A photo's pixel maps say where things are, and a layer's channels what they are. Only the second recurs.
std::optional<ModelLayer> explained_layer(const Predictor& classifier, const InputForm& form,
                                          const ModelOptions& options) {
  if (!options.layer.empty() || options.hog || options.is_black_box())
    return chosen_layer(classifier, options.layer);
  const ModelLayer late = network_of(classifier).late_layer();
  const bool is_photo = form.channels > 1 || !is_small(form);
  return is_photo && late.grid_width > 0 ? std::optional(late) : std::nullopt;
}

JoinedModel open_model(Dataset& dataset, const ModelOptions& options, const DataOptions& data,
                       const Progress& progress, bool will_explain) {
  options.check();
  const auto classifier = std::make_shared<const OnnxClassifier>(
      OnnxClassifier::from_file(options.model, input_hints(options, dataset)));
  const JoinNeeds needs{.activations = activation_layer(*classifier, options), .labels = true};
  ModelFeed feed = make_feed(dataset, classifier.get(), options, data, progress);
  if (will_explain)
    check_explainer(*classifier, feed.form, explained_layer(*classifier, feed.form, options), options);
  return join_model(dataset, classifier, std::move(feed), options, data, needs, progress);
}

Matrix flattened(const Matrix& map) { return Eigen::Map<const Matrix>(map.data(), 1, map.size()); }

/// Fills a view's matrix from the top, once the first block has told its width.
class ViewBuilder {
 public:
  ViewBuilder(std::string name, const ModelFeed& feed, std::span<const int> rows)
      : view_{.name = std::move(name)} {
    view_.source_rows.reserve(rows.size());
    for (const int row : rows) view_.source_rows.push_back(feed.items[row].source_row);
  }

  void append(const Matrix& block) {
    if (filled_ == 0) vectors_.resize(std::ssize(view_.source_rows), block.cols());
    vectors_.middleRows(filled_, block.rows()) = block;
    filled_ += block.rows();
  }

  View finish() {
    view_.vectors = std::move(vectors_);
    return std::move(view_);
  }

 private:
  View view_;
  Matrix vectors_;
  Eigen::Index filled_ = 0;
};

View activation_view(const JoinedModel& model, const ModelOptions& options, std::span<const int> rows) {
  const ModelLayer layer = activation_layer(*model.classifier, options);
  ViewBuilder view("activations", model.feed, rows);
  for (const auto block : blocks_of(rows, model.feed.block_rows())) {
    view.append(model.activations
                    ? take_rows(*model.activations, block)
                    : model.classifier->forward(model.feed.read(block).values, {layer}).activations.front());
  }
  return view.finish();
}

}  // namespace

struct ModelSession::State {
  JoinedModel model;
  ModelOptions options;
  DataOptions data;
  Progress progress;
  std::optional<ModelExplainer> explainer;
  std::string layer_name;
  std::map<std::pair<int, int>, Matrix> maps;  ///< By row and output.

  ModelExplainer& set_up() {
    if (explainer) return *explainer;
    const auto layer = explained_layer(*model.classifier, model.feed.form, options);
    check_explainer(*model.classifier, model.feed.form, layer, options);
    return explainer.emplace(model, layer, options, data, progress);
  }

  [[nodiscard]] std::pair<int, int> key(int row, std::span<const int> targets) const {
    return {row, targets[row] < 0 ? model.predicted[row] : targets[row]};
  }

  [[nodiscard]] CoarseMaps empty_maps() const {
    constexpr int photo_side = 20;
    const InputForm& form = model.feed.form;
    if (!model.feed.columns.empty() || !form.is_picture()) return {.columns = model.feed.columns};
    return is_small(form) ? CoarseMaps{form.width, form.height} : CoarseMaps{photo_side, photo_side};
  }

  void keep_maps(const ExplainedBlock& block, std::span<const int> targets) {
    const CoarseMaps grid = empty_maps();
    for (int index = 0; index < std::ssize(block.rows); ++index) {
      maps[key(block.rows[index], targets)] =
          grid.width == 0
              ? Matrix(block.values.row(index))
              : flattened(place_map(block.maps[index], block.frames[index], grid.height, grid.width));
    }
  }

  /// Whether `keep_maps` has anything to keep.
  [[nodiscard]] bool has_maps() {
    const CoarseMaps grid = empty_maps();
    const auto& layer = set_up().layer();
    return layer ? grid.width > 0 && layer->grid_width > 0 : grid.width > 0 || !grid.columns.empty();
  }
};

ModelSession::ModelSession(Dataset& dataset, const ModelOptions& options, const DataOptions& data,
                           const Progress& progress, bool will_explain) {
  if (options.model.empty()) {
    const TrainingGround ground(dataset, options, data, progress);
    state_ = ground.trained(classes_of(dataset.items), progress).state_;
  } else {
    state_ = std::make_shared<State>(
        State{open_model(dataset, options, data, progress, will_explain), options, data, progress});
  }
  if (const std::string text = state_->model.accuracy_text(); !text.empty()) progress.note(text + ".");
}

const std::vector<Item>& ModelSession::items() const { return state_->model.feed.items; }
const std::vector<std::string>& ModelSession::class_names() const { return state_->model.class_names; }
const std::vector<int>& ModelSession::labels() const { return state_->model.labels; }
const std::vector<int>& ModelSession::predicted() const { return state_->model.predicted; }
const Rows& ModelSession::held_out() const { return state_->model.held_out; }

ModelSummary ModelSession::summary() const {
  const std::vector<bool> right = state_->model.right();
  const auto& explainer = state_->explainer;
  return {.name = state_->model.name,
          .accuracy = share_right(right),
          .images = static_cast<int>(right.size()),
          .is_held_out = state_->model.is_held_out(),
          .explainer = explainer ? state_->options.explainer : "",
          .layer = state_->layer_name,
          .completeness_error = explainer ? explainer->completeness_error() : 0};
}

std::optional<Framing> ModelSession::framing() const {
  const ModelFeed& feed = state_->model.feed;
  return feed.values ? std::nullopt : std::optional(feed.recipe.framing(feed.form));
}

View ModelSession::activations(std::span<const int> rows) {
  if (state_->options.layer == "input")
    throw UsageError("--layer input has no activations; --view pixels looks at the images themselves");
  state_->layer_name = activation_layer(*state_->model.classifier, state_->options).name;
  return activation_view(state_->model, state_->options, rows);
}

View ModelSession::hidden_values() const {
  return activation_view(state_->model, state_->options, all_rows(items().size()));
}

View ModelSession::explanations(std::span<const int> rows, std::span<const int> targets) {
  constexpr int coarse_side = 16;
  const ModelFeed& feed = state_->model.feed;
  ModelExplainer& explainer = state_->set_up();
  state_->layer_name = explainer.layer() ? explainer.layer()->name : "";
  // A small dense model's maps are made again faster than they are put away.
  const bool is_slow = feed.form.is_heavy() || explainer.layer() || state_->options.is_black_box();
  const bool keeps_maps = is_slow && state_->has_maps();
  const bool is_coarsened = !explainer.layer() && feed.form.is_heavy() && feed.form.is_picture();
  ViewBuilder view("explanations", feed, rows);
  explainer.explain(rows, targets, state_->progress, [&](const ExplainedBlock& block) {
    if (keeps_maps) state_->keep_maps(block, targets);
    if (state_->options.hog) return view.append(hog_rows(block));
    if (!is_coarsened) return view.append(block.values);
    for (const Matrix& map : block.maps) view.append(flattened(place_map(map, {}, coarse_side, coarse_side)));
  });
  return view.finish();
}

CoarseMaps ModelSession::heat_maps(std::span<const int> rows, std::span<const int> targets) {
  if (!state_->has_maps()) return {};
  Rows missing(rows.begin(), rows.end());
  std::erase_if(missing, [&](int row) { return state_->maps.contains(state_->key(row, targets)); });
  state_->set_up().explain(missing, targets, state_->progress,
                           [&](const ExplainedBlock& block) { state_->keep_maps(block, targets); });
  CoarseMaps found = state_->empty_maps();
  found.values.resize(std::ssize(rows),
                      found.width == 0 ? std::ssize(found.columns) : found.width * found.height);
  for (int index = 0; index < std::ssize(rows); ++index)
    found.values.row(index) = state_->maps.at(state_->key(rows[index], targets));
  return found;
}

TrainingGround::TrainingGround(Dataset& dataset, const ModelOptions& options, const DataOptions& data,
                               const Progress& progress)
    : options_(options), data_(data) {
  options.check();
  if (options.model.empty()) {
    inputs_ = std::make_shared<const TrainingInputs>(
        read_training_inputs(dataset, data, options.training, progress));
    report_skipped(dataset, progress);
    if (inputs_->kind == "columns") columns_ = dataset.features->names;
  } else {
    inputs_ = std::make_shared<const TrainingInputs>(backbone_features(dataset, options, data, progress));
    options_.layer.clear();
  }
  items_ = split_for_training(dataset, *inputs_, data);
  // So small a model explains its inputs faster than they travel.
  data_.machines.workers.reset();
}

Rows TrainingGround::held_out() const { return held_out_rows(items_); }

ModelSession TrainingGround::trained(const Classes& classes, const Progress& progress) const {
  std::vector<Item> items = items_;
  for (std::size_t row = 0; row < items.size(); ++row) items[row].label = classes.names[classes.labels[row]];
  JoinedModel model =
      join_trained(std::move(items), inputs_, columns_, options_.training, data_.seed, progress);
  return ModelSession(std::make_shared<ModelSession::State>(
      ModelSession::State{std::move(model), options_, data_, progress}));
}

DataOptions with_model_columns(DataOptions data, const ModelOptions& options) {
  if (options.model.empty() || !data.feature_columns.empty()) return data;
  const std::vector<std::string> names = trained_columns(OnnxClassifier::metadata_of(options.model));
  const auto is_syntax = [](const std::string& name) {
    return name.find_first_of(",:") != std::string::npos;
  };
  data.feature_columns =
      std::ranges::any_of(names, is_syntax) ? "all" : fmt::to_string(fmt::join(names, ","));
  return data;
}

}  // namespace fieldmark
