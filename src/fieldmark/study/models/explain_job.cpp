#include "fieldmark/study/models/explain_job.hpp"

#include <algorithm>

#include "fieldmark/base/staging.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/model/agreement.hpp"
#include "fieldmark/model/class_order.hpp"
#include "fieldmark/model/word_lists.hpp"
#include "fieldmark/study/models/explainer.hpp"
#include "fieldmark/study/models/maps.hpp"
#include "fieldmark/study/models/references.hpp"
#include "fieldmark/study/models/session.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {
namespace {

struct Opened {
  Dataset dataset;
  std::shared_ptr<const Predictor> classifier;
  ModelFeed feed;
};

void check_function(const ModelOptions& options) {
  if (!options.is_black_box()) {
    throw UsageError(
        "--explainer {} goes back through a model's graph, and a function has none: use lime or loo, or "
        "export the model to ONNX",
        options.explainer);
  }
  if (options.head == "fit") throw UsageError("--head fit needs a model's layers, and a function has none");
}

void check(const ExplainRequest& request) {
  const DataOptions& data = request.data_options;
  const ModelOptions& options = request.model_options;
  if (options.model.empty()) throw UsageError("--model is needed: the ONNX file to explain");
  if (!request.output.empty() && !is_npy(request.output))
    throw UsageError("the output {} must end in .npy", request.output.string());
  if (request.function) check_function(options);
  options.check();
  if (!request.data.is_ready()) {
    if (request.options.labels.empty()) return;
    throw UsageError("--labels is for a .npy DATA; other data has labels of its own");
  }
  if (!data.features.empty() || data.max_per_class != 0)
    throw UsageError("--features and --max-per-class do not apply to an array of ready inputs");
  if (options.changes_pixels() && (options.references.empty() || options.reference_data().is_ready()))
    throw UsageError("the options for preprocessing do not apply to an array, which is used as it is");
}

/// Null for a function, which is first called once its inputs are known. Checks the outputs too.
std::shared_ptr<const Predictor> open_model(const ExplainRequest& request, const Dataset& dataset,
                                            const InputHints& hints) {
  const ModelOptions& options = request.model_options;
  std::shared_ptr<OnnxClassifier> network;
  if (!request.function)
    network = std::make_shared<OnnxClassifier>(OnnxClassifier::from_file(options.model, hints));
  if (request.output.empty()) return network;
  std::vector<Path> inputs = network ? network->files() : std::vector<Path>();
  inputs.insert(inputs.end(), {request.options.labels, options.references, options.class_order,
                               request.data_options.features});
  check_output_file(request.output, dataset, inputs);
  check_output_file(rows_file_of(request.output), dataset, inputs);
  return network;
}

std::vector<std::string> read_labels(const Path& file) {
  const Matrix numbers = read_npy_array(file).values;
  std::vector<std::string> labels(numbers.cols() == 1 ? numbers.rows() : 0);
  for (int row = 0; row < std::ssize(labels); ++row) labels[row] = fmt::format("{}", numbers(row, 0));
  return labels;
}

void add_labels(std::vector<Item>& items, const ExplainOptions& options) {
  const std::vector<std::string> labels =
      options.held_labels ? *options.held_labels : read_labels(options.labels);
  if (labels.size() != items.size())
    throw Error("{} must hold one label for each of the {} inputs", options.labels, items.size());
  for (std::size_t row = 0; row < labels.size(); ++row) items[row].label = labels[row];
}

Opened open_ready_inputs(const ExplainRequest& request) {
  const ModelOptions& options = request.model_options;
  ReadyInputs array = request.data.ready_inputs();
  Dataset dataset{.source = absolute(request.data.path), .root = absolute(request.data.path).parent_path()};
  InputHints hints = input_hints(options, dataset);
  hints.shape = array.shape;
  std::shared_ptr<const Predictor> network = open_model(request, dataset, hints);
  InputForm form = network ? network->input() : input_form({array.values.cols()}, hints);
  if (hints.shape.size() > 1) {
    const InputForm given = input_form(hints.shape, hints);
    if (!network) form = given;
    if (hints.width == 0) {
      hints = {given.layout == InputLayout::channels_last ? "channels-last" : "channels-first", given.width,
               given.height};
    }
  }
  if (options.hog || hints.width > 0 || array.shape.size() > 1) form = as_picture(form, hints);
  ModelFeed feed = ready_feed(std::move(array), request.data.path, form);
  if (!request.options.labels.empty()) add_labels(feed.items, request.options);
  dataset.items = feed.items;
  return {std::move(dataset), std::move(network), std::move(feed)};
}

Opened open_data(const ExplainRequest& request, const DataOptions& data, const Progress& progress) {
  const ModelOptions& options = request.model_options;
  Dataset dataset = read_any_data(request.data, data, progress);
  std::shared_ptr<const Predictor> network = open_model(request, dataset, input_hints(options, dataset));
  ModelFeed feed = make_feed(dataset, network.get(), options, data, progress);
  return {std::move(dataset), std::move(network), std::move(feed)};
}

std::shared_ptr<const Predictor> function_classifier(const ExplainRequest& request, const ModelFeed& feed) {
  // Two, since one input's scores could be taken for one score each of several.
  const Rows sample{0, static_cast<int>(feed.items.size()) - 1};
  return std::make_shared<FunctionClassifier>(request.function, feed.form, feed.columns,
                                              feed.try_read(sample).values);
}

std::vector<int> targets_of(const JoinedModel& model, const std::string& target) {
  if (target == "predicted") return model.predicted;
  std::vector<int> targets = model.labels;
  if (target.empty()) {
    std::ranges::transform(targets, model.predicted, targets.begin(),
                           [](int label, int predicted) { return label < 0 ? predicted : label; });
    return targets;
  }
  int output = match_outputs(std::vector{target}, model.class_names).front();
  if (output < 0) output = match_outputs(std::vector{"output " + target}, model.class_names).front();
  if (output < 0)
    throw UsageError("--target is {}, but the model's classes are {}", target,
                     first_few(model.class_names, 20));
  std::ranges::fill(targets, output);
  return targets;
}

Table rows_table(Dataset dataset, const JoinedModel& model, const std::vector<int>& targets,
                 const Path& file) {
  dataset.columns = {"row", "predicted", "explained"};
  for (std::size_t row = 0; row < dataset.items.size(); ++row) {
    Item& item = dataset.items[row];
    item.split = model.feed.items[row].split;
    item.cells = {std::to_string(item.source_row), model.class_names[model.predicted[row]],
                  model.class_names[targets[row]]};
  }
  return data_table(dataset, file);
}

void add_previews(std::vector<MapPreview>& previews, std::size_t wanted, const ExplainedBlock& block,
                  const ModelFeed& feed) {
  constexpr int longest_side = 80;
  const InputForm& form = feed.form;
  for (std::size_t index = 0; index < block.maps.size() && previews.size() < wanted; ++index) {
    const int step = (std::max(form.width, form.height) + longest_side - 1) / longest_side;
    const auto shrunk = [&](const Matrix& grid) {
      return place_map(grid, {}, std::max(1, form.height / step), std::max(1, form.width / step));
    };
    const Matrix input = feed.read(block.rows.subspan(index, 1)).values;
    previews.push_back({shrunk(summed_over_channels(input.data(), form)), shrunk(block.maps[index])});
  }
}

/// Fills in the result's shape and previews, and its values unless there is a `file` for them.
void explain_all(ExplainResult& result, ModelExplainer& explainer, const ModelFeed& feed,
                 const std::vector<int>& targets, const Path& file, const ExplainRequest& request,
                 const Progress& progress) {
  const bool is_hog = request.model_options.hog;
  std::optional<NpyWriter> writer;
  explainer.explain(all_rows(targets.size()), targets, progress, [&](const ExplainedBlock& block) {
    const Matrix histograms = is_hog ? hog_rows(block) : Matrix();
    const Matrix& values = is_hog ? histograms : block.values;
    if (block.rows.front() == 0) {
      result.shape = is_hog || explainer.layer() ? std::vector<std::int64_t>{values.cols()} : feed.form.shape;
      if (!file.empty()) writer.emplace(file, result.shape);
      result.values.resize(writer ? 0 : std::ssize(targets), values.cols());
    }
    add_previews(result.previews, request.previews, block, feed);
    if (writer) return writer->append(values);
    result.values.middleRows(block.rows.front(), values.rows()) = values;
  });
  if (writer) writer->finish();
  result.shape.insert(result.shape.begin(), std::ssize(targets));
}

}  // namespace

ExplainResult explain_inputs(const ExplainRequest& request, const Progress& progress) {
  const Stopwatch whole;
  check(request);
  const ModelOptions& options = request.model_options;
  const DataOptions data =
      request.function ? request.data_options : with_model_columns(request.data_options, options);
  auto [dataset, classifier, feed] =
      request.data.is_ready() ? open_ready_inputs(request) : open_data(request, data, progress);
  if (request.function) classifier = function_classifier(request, feed);
  const std::optional<ModelLayer> layer = chosen_layer(*classifier, options.layer);
  check_explainer(*classifier, feed.form, layer, options);
  const JoinedModel model =
      join_model(dataset, std::move(classifier), std::move(feed), options, data, {}, progress);
  ExplainResult result{.accuracy_text = model.accuracy_text()};
  if (!result.accuracy_text.empty()) {
    progress.note(result.accuracy_text + ".");
    result.accuracy = share_right(model.right());
  }
  const std::vector<int> targets = targets_of(model, request.options.target);
  ModelExplainer explainer(model, layer, options, data, progress);
  result.set_up_seconds = whole.seconds();

  std::optional<Staging> staging;
  if (!request.output.empty()) staging.emplace(request.output);
  explain_all(result, explainer, model.feed, targets, staging ? staging->stage() : Path(), request, progress);
  result.explaining_seconds = whole.seconds() - result.set_up_seconds;
  result.rows = rows_table(std::move(dataset), model, targets, rows_file_of(request.output));
  if (staging) {
    result.rows_file = rows_file_of(request.output);
    write_file(staging->stage(result.rows_file.filename()), to_csv(result.rows));
    staging->commit();
  }
  if (!layer && !options.hog) result.columns = model.feed.columns;
  result.references = explainer.reference_count();
  if (options.explainer == "deepshap") result.completeness_error = explainer.completeness_error();
  return result;
}

}  // namespace fieldmark
