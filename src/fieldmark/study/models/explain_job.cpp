#include "fieldmark/study/models/explain_job.hpp"

#include <algorithm>

#include "fieldmark/base/staging.hpp"
#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/model/class_order.hpp"
#include "fieldmark/model/word_lists.hpp"
#include "fieldmark/study/models/explainer.hpp"
#include "fieldmark/study/models/references.hpp"
#include "fieldmark/study/models/session.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {
namespace {

struct Opened {
  Dataset dataset;
  OnnxClassifier classifier;
  ModelFeed feed;
};

Path rows_file_of(const Path& output) { return Path(output).replace_extension(".rows.csv"); }

void check(const ExplainRequest& request) {
  const DataOptions& data = request.data_options;
  if (request.model_options.model.empty()) throw UsageError("--model is needed: the ONNX file to explain");
  if (!is_npy(request.output)) throw UsageError("the output {} must end in .npy", request.output.string());
  request.model_options.check();
  if (!is_npy(request.data.path) && !request.options.labels.empty())
    throw UsageError("--labels is for a .npy DATA; other data has labels of its own");
  if (is_npy(request.data.path) && (!data.features.empty() || data.max_per_class != 0))
    throw UsageError("--features and --max-per-class do not apply to a .npy file of ready inputs");
  const Path references = request.model_options.references;
  if (is_npy(request.data.path) && request.model_options.changes_pixels() &&
      (references.empty() || is_npy(references)))
    throw UsageError(
        "the options for preprocessing do not apply to a .npy file, whose inputs are used as they are");
}

void check_outputs(const ExplainRequest& request, const Dataset& dataset, const OnnxClassifier& classifier) {
  std::vector<Path> inputs = classifier.files();
  inputs.insert(inputs.end(), {request.options.labels, request.model_options.references,
                               request.model_options.class_order, request.data_options.features});
  check_output_file(request.output, dataset, inputs);
  check_output_file(rows_file_of(request.output), dataset, inputs);
}

void add_labels(std::vector<Item>& items, const Path& file) {
  const Matrix labels = read_npy_array(file).values;
  if (labels.cols() != 1 || labels.rows() != std::ssize(items))
    throw Error("{} must hold one number for each of the {} inputs", file.string(), items.size());
  for (int row = 0; row < labels.rows(); ++row) items[row].label = fmt::format("{}", labels(row, 0));
}

Opened open_ready_inputs(const ExplainRequest& request) {
  const ModelOptions& options = request.model_options;
  NpyArray array = read_npy_array(request.data.path);
  Dataset dataset{.source = absolute(request.data.path), .root = absolute(request.data.path).parent_path()};
  InputHints hints = input_hints(options, dataset);
  hints.shape.assign(array.shape.begin() + 1, array.shape.end());
  OnnxClassifier classifier = OnnxClassifier::from_file(options.model, hints);
  check_outputs(request, dataset, classifier);
  const bool is_picture = options.hog || hints.width > 0 || hints.shape.size() > 1;
  if (hints.width == 0 && hints.shape.size() > 1) {
    const InputForm given = input_form(hints.shape, hints);
    hints = {given.layout == InputLayout::channels_last ? "channels-last" : "channels-first", given.width,
             given.height};
  }
  ModelFeed feed = ready_feed(std::move(array), request.data.path,
                              is_picture ? as_picture(classifier.input(), hints) : classifier.input());
  if (!request.options.labels.empty()) add_labels(feed.items, request.options.labels);
  dataset.items = feed.items;
  return {std::move(dataset), std::move(classifier), std::move(feed)};
}

Opened open_data(const ExplainRequest& request, const DataOptions& data, const Progress& progress) {
  const ModelOptions& options = request.model_options;
  Dataset dataset = read_any_data(request.data, data, progress);
  OnnxClassifier classifier = OnnxClassifier::from_file(options.model, input_hints(options, dataset));
  check_outputs(request, dataset, classifier);
  ModelFeed feed = make_feed(dataset, classifier, options, data, progress);
  return {std::move(dataset), std::move(classifier), std::move(feed)};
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
    dataset.items[row].cells = {std::to_string(dataset.items[row].source_row),
                                model.class_names[model.predicted[row]], model.class_names[targets[row]]};
  }
  return data_table(dataset, file);
}

}  // namespace

ExplainResult explain_inputs(const ExplainRequest& request, const Progress& progress) {
  const Stopwatch whole;
  check(request);
  const ModelOptions& options = request.model_options;
  const DataOptions data = with_model_columns(request.data_options, options);
  auto [dataset, classifier, feed] =
      is_npy(request.data.path) ? open_ready_inputs(request) : open_data(request, data, progress);
  const std::optional<ModelLayer> layer = chosen_layer(classifier, options.layer);
  check_explainer(classifier, feed.form, layer, options);
  const JoinedModel model =
      join_model(dataset, std::move(classifier), std::move(feed), options, data, {}, progress);
  ExplainResult result{.accuracy = model.accuracy_text(), .rows_file = rows_file_of(request.output)};
  if (!result.accuracy.empty()) progress.note(result.accuracy + ".");
  const std::vector<int> targets = targets_of(model, request.options.target);
  ModelExplainer explainer(model, layer, options, data, progress);
  result.set_up_seconds = whole.seconds();

  Staging staging(request.output);
  std::optional<NpyWriter> writer;
  explainer.explain(all_rows(targets.size()), targets, progress, [&](const ExplainedBlock& block) {
    const Matrix histograms = options.hog ? hog_rows(block) : Matrix();
    const Matrix& values = options.hog ? histograms : block.values;
    if (!writer) {
      result.shape = options.hog || layer ? std::vector<std::int64_t>{values.cols()} : model.feed.form.shape;
      writer.emplace(staging.stage(), result.shape);
    }
    writer->append(values);
  });
  writer->finish();
  result.explaining_seconds = whole.seconds() - result.set_up_seconds;
  write_file(staging.stage(result.rows_file.filename()),
             to_csv(rows_table(std::move(dataset), model, targets, result.rows_file)));
  staging.commit();
  result.shape.insert(result.shape.begin(), std::ssize(targets));
  result.references = explainer.reference_count();
  if (options.explainer == "deepshap") result.completeness_error = explainer.completeness_error();
  return result;
}

}  // namespace fieldmark
