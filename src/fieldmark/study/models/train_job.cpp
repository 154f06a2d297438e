#include "fieldmark/study/models/train_job.hpp"

#include <algorithm>
#include <unordered_map>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/data/column_choice.hpp"
#include "fieldmark/data/split.hpp"
#include "fieldmark/model/mlp_onnx.hpp"
#include "fieldmark/study/inputs/individuals.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {
namespace {

/// Gives the items that `given` leaves on their own one number for each content.
std::vector<int> with_copies_joined(const std::vector<Item>& items, std::vector<int> given) {
  given.resize(items.size(), -1);
  std::unordered_map<std::string_view, int> numbers;
  for (std::size_t row = 0; row < items.size(); ++row) {
    if (given[row] >= 0) numbers.try_emplace(items[row].hash, given[row]);
  }
  for (std::size_t row = 0; row < items.size(); ++row) {
    if (given[row] < 0) given[row] = numbers.try_emplace(items[row].hash, items.size() + row).first->second;
  }
  return given;
}

Rows training_rows(const std::vector<Item>& items) {
  Rows rows = all_rows(items.size());
  std::erase_if(rows, [&](int row) { return items[row].split == Split::test; });
  return rows;
}

std::vector<int> class_sizes(const Classes& classes, const Rows& rows) {
  std::vector<int> sizes(classes.names.size());
  for (const int row : rows) ++sizes[classes.labels[row]];
  return sizes;
}

/// A column of measurements or names that is taken for the label gives nearly every row a class of its own.
void check_classes(const Classes& classes) {
  constexpr std::size_t few = 20;
  const std::size_t count = classes.names.size();
  if (count < 2)
    throw Error("training needs two classes or more, but every row is labelled {}",
                quoted_names(classes.names));
  if (count > few && 2 * count > classes.labels.size())
    throw Error(
        "{} rows have {} different labels, too many to be classes; --label-column chooses another column",
        classes.labels.size(), count);
}

void note_unseen_classes(const Classes& classes, const Rows& rows, const Progress& progress) {
  const std::vector<int> sizes = class_sizes(classes, rows);
  std::vector<std::string> unseen;
  for (std::size_t label = 0; label < sizes.size(); ++label) {
    if (sizes[label] == 0) unseen.push_back(classes.names[label]);
  }
  if (!unseen.empty())
    progress.note(fmt::format("These classes have only test rows, so the model cannot learn them: {}.",
                              quoted_names(unseen)));
}

double commonest_share(const std::vector<Item>& items, int test_rows) {
  const Classes classes = classes_of(items);
  const std::vector<int> sizes = class_sizes(classes, training_rows(items));
  const auto commonest = std::ranges::max_element(sizes);
  const auto held_out = std::ranges::count(classes.labels, commonest - sizes.begin()) - *commonest;
  return static_cast<double>(held_out) / std::max(test_rows, 1);
}

}  // namespace

std::vector<Item> split_for_training(const Dataset& dataset, const TrainingInputs& inputs,
                                     const DataOptions& options) {
  std::vector<int> individuals = named_individuals(dataset, options.individual);
  const bool is_drawn =
      std::ranges::none_of(dataset.items, [](const Item& item) { return item.split >= Split::val; });
  if (is_drawn) {
    // Only an encoder's distances say which images are near-copies.
    individuals = inputs.kind == "embedding" ? joined_individuals(inputs.values, dataset.items, individuals)
                                             : with_copies_joined(dataset.items, std::move(individuals));
  }
  std::vector<Item> items = dataset.items;
  assign_splits(items, individuals, options.seed);
  return items;
}

TrainedModel train_model(const std::vector<Item>& items, const TrainingInputs& inputs,
                         const MlpOptions& options, std::uint64_t seed, const Progress& progress) {
  const Classes classes = classes_of(items);
  check_classes(classes);
  const Rows rows = training_rows(items);
  if (rows.empty()) throw Error("every row is a test row, so none is left to train on");
  note_unseen_classes(classes, rows, progress);
  const MlpLesson lesson{classes.labels, rows, static_cast<int>(classes.names.size()),
                         inputs.kind == "pixels", seed};
  TrainedModel model{.mlp = train_mlp(inputs.values, lesson, options, progress),
                     .classes = classes.names,
                     .epochs = options.epochs_for(rows.size()),
                     .trained_rows = static_cast<int>(rows.size()),
                     .test_rows = static_cast<int>(items.size() - rows.size())};
  auto metadata = inputs.metadata;
  metadata["fieldmark.classes"] = to_text(classes.names);
  model.onnx = mlp_to_onnx(model.mlp, inputs.shape, metadata);
  model.predicted = model.mlp.classify(inputs.values);
  for (std::size_t row = 0; row < items.size(); ++row) {
    if (items[row].split == Split::test && model.predicted[row] == classes.labels[row]) ++model.test_correct;
  }
  return model;
}

TrainResult train(const TrainRequest& request, const Progress& progress) {
  const auto& [data, output, data_options, options] = request;
  if (output.extension() != ".onnx") throw UsageError("the output {} must end in .onnx", output.string());
  options.check();
  Dataset dataset = read_sample(data, data_options, progress);
  // These fail now, and not after the images are encoded.
  check_output_file(output, dataset, {data_options.features});
  check_classes(classes_of(dataset.items));
  named_individuals(dataset, data_options.individual);

  const TrainingInputs inputs = read_training_inputs(dataset, data_options, options, progress);
  report_skipped(dataset, progress);
  dataset.items = split_for_training(dataset, inputs, data_options);
  const Stopwatch stopwatch;
  TrainResult result{train_model(dataset.items, inputs, options, data_options.seed, progress), inputs.kind,
                     inputs.shape};
  result.seconds = stopwatch.seconds();
  result.commonest_share = commonest_share(dataset.items, result.model.test_rows);
  write_file(output, result.model.onnx);
  return result;
}

}  // namespace fieldmark
