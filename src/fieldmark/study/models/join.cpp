#include "fieldmark/study/models/join.hpp"

#include <algorithm>

#include "fieldmark/base/random.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/model/class_order.hpp"
#include "fieldmark/model/word_lists.hpp"
#include "fieldmark/study/models/checks.hpp"
#include "fieldmark/study/models/labels.hpp"
#include "fieldmark/study/models/pass.hpp"
#include "fieldmark/study/models/train_job.hpp"

namespace fieldmark {
namespace {

const char* inputs_noun(const ModelFeed& feed) { return has_picture(feed.items.front()) ? "images" : "rows"; }

ModelTrial try_sample(ModelPass& pass, const JoinedModel& model, const LabelMatch& match,
                      std::uint64_t seed) {
  Rows rows = held_out_rows(model.feed.items);
  std::erase_if(rows, [&](int row) { return match.classes.labels[row] < 0; });
  Random(seed).shuffle(rows);
  rows.resize(std::min<std::size_t>(rows.size(), model.feed.form.is_heavy() ? 256 : 2000));
  pass.run(rows);
  std::erase_if(rows, [&](int row) { return !pass.failures[row].empty(); });
  Answers answers{take(match.classes.labels, rows), take(pass.predicted, rows)};
  return {model.classifier.get(), &model.feed,         std::move(rows),
          std::move(answers),     match.classes.names, match.outputs};
}

std::string mismatch_text(const Predictor& classifier, const LabelMatch& match) {
  const auto& names = classifier.class_names();
  return fmt::format("The model has {} outputs{}, which do not match the data's {} classes ({}).",
                     classifier.class_count(), names.empty() ? "" : fmt::format(" ({})", first_few(names, 5)),
                     match.outputs.size(), first_few(match.classes.names, 5));
}

/// Sentences on what is wrong with the set-up; "" if nothing seems to be.
std::string fault_of(const ModelTrial& trial, const LabelMatch& match) {
  if (trial.rows.empty()) return "";
  const std::string mistake = likely_mistake(trial);
  if (match.is_void()) {
    return fmt::format(
        "{} It was tried on {} {}. {}", mismatch_text(*trial.classifier, match), trial.rows.size(),
        inputs_noun(*trial.feed),
        mistake.empty() ? "Name its outputs by --class-order, or give it new ones by --head fit." : mistake);
  }
  if (mistake.empty()) return "";
  return fmt::format("The model is right on {:.1f}% of {} {}. {}",
                     100 * share_right(trial.answers.right_under(trial.outputs)), trial.rows.size(),
                     inputs_noun(*trial.feed), mistake);
}

void check_set_up(const ModelTrial& trial, const LabelMatch& match, bool goes_on, const Progress& progress) {
  const std::string fault = fault_of(trial, match);
  if (!fault.empty() && !goes_on) throw Error("{} To go on as it is, add --ignore-accuracy.", fault);
  if (!fault.empty()) progress.note(fault);
  if (const auto names = match.unmatched(); !names.empty() && !match.is_void()) {
    progress.note(
        fmt::format("The model has no output for {}: these count as unlabelled.", first_few(names, 10)));
  }
}

TrainingInputs feature_inputs(Matrix features) {
  return {.kind = "features", .shape = {features.cols()}, .values = std::move(features)};
}

void fit_head(JoinedModel& model, const Dataset& dataset, Matrix features, const ModelOptions& options,
              const DataOptions& data, const Progress& progress) {
  const TrainingInputs inputs = feature_inputs(std::move(features));
  model.feed.items = split_for_training(dataset, inputs, data);
  MlpOptions linear = options.training;
  linear.hidden = "none";
  TrainedModel head = train_model(model.feed.items, inputs, linear, data.seed, progress);
  const MlpLayer layer = head.mlp.folded_first_layer();
  model.classifier = std::make_shared<OnnxClassifier>(
      network_of(*model.classifier).with_head(layer.weights, layer.bias, head.classes));
  model.class_names = std::move(head.classes);
  model.labels = classes_of(dataset.items).labels;
  model.predicted = std::move(head.predicted);
  progress.note(
      fmt::format("The model serves as a backbone: a new last layer was fitted to {} {} of your {} classes.",
                  head.trained_rows, inputs_noun(model.feed), model.class_names.size()));
}

}  // namespace

std::optional<ModelLayer> chosen_layer(const Predictor& classifier, const std::string& name) {
  if (name.empty() || name == "input") return std::nullopt;
  return network_of(classifier).layer(name);
}

ModelLayer activation_layer(const Predictor& classifier, const ModelOptions& options) {
  return chosen_layer(classifier, options.layer).value_or(network_of(classifier).last_hidden_layer());
}

Rows held_out_rows(const std::vector<Item>& items) {
  for (const Split split : {Split::test, Split::val}) {
    Rows rows = all_rows(items.size());
    std::erase_if(rows, [&](int row) { return items[row].split != split; });
    if (!rows.empty()) return rows;
  }
  return all_rows(items.size());
}

std::vector<bool> JoinedModel::right() const {
  std::vector<bool> answers;
  for (const int row : held_out) {
    if (labels[row] >= 0) answers.push_back(labels[row] == predicted[row]);
  }
  return answers;
}

bool JoinedModel::is_held_out() const { return feed.items[held_out.front()].split >= Split::val; }

std::string JoinedModel::accuracy_text() const {
  const std::vector<bool> answers = right();
  if (answers.empty()) return "";
  const bool is_apart = is_held_out();
  return fmt::format("Accuracy: {:.1f}% on {} {}{}{}", 100 * share_right(answers), answers.size(),
                     is_apart ? "held-out " : "", inputs_noun(feed),
                     is_apart ? "" : ", which the model may have been trained on");
}

JoinedModel join_model(Dataset& dataset, std::shared_ptr<const Predictor> classifier, ModelFeed feed,
                       const ModelOptions& options, const DataOptions& data, const JoinNeeds& needs,
                       const Progress& progress) {
  progress.note(feed.text());
  JoinedModel model{std::move(classifier), std::move(feed), Path(options.model).filename()};
  const LabelMatch match = match_labels(dataset.items, *model.classifier, options.class_order);
  const bool is_other_task =
      match.is_void() && is_backbone(model.classifier->class_count(), match.outputs.size());
  const bool needs_head = options.head == "fit" || (options.head == "auto" && is_other_task && needs.labels);
  if (needs_head && std::ranges::count(match.classes.labels, -1) > 0)
    throw UsageError("--head fit needs labels");

  std::vector<ModelLayer> layers;
  if (needs.activations) layers.push_back(*needs.activations);
  if (needs_head) layers.push_back(network_of(*model.classifier).last_hidden_layer());
  ModelPass pass(*model.classifier, model.feed, std::move(layers), progress);
  if (!needs_head && is_other_task) {
    progress.note(mismatch_text(*model.classifier, match) + " Its own predictions stand in for the labels.");
  } else if (!needs_head && model.classifier->class_count() > 1) {  // A lone score names no class.
    check_set_up(try_sample(pass, model, match, data.seed), match, options.ignore_accuracy, progress);
  }
  const Rows kept = pass.finish(dataset);
  model.class_names = match.output_names;
  model.predicted = take(pass.predicted, kept);
  model.labels.reserve(kept.size());
  for (const int row : kept) model.labels.push_back(match.output_of(row));
  if (needs.activations) model.activations = take_rows(pass.activations.front(), kept);
  model.feed.items = dataset.items;
  if (needs_head) fit_head(model, dataset, take_rows(pass.activations.back(), kept), options, data, progress);
  model.held_out = held_out_rows(model.feed.items);
  return model;
}

TrainingInputs backbone_features(Dataset& dataset, const ModelOptions& options, const DataOptions& data,
                                 const Progress& progress) {
  const OnnxClassifier classifier = OnnxClassifier::from_file(options.model, input_hints(options, dataset));
  const LabelMatch match = match_labels(dataset.items, classifier, options.class_order);
  if (!match.is_void() && !is_backbone(classifier.class_count(), match.outputs.size())) {
    throw Error(
        "{} seems to be trained on these classes, so it has already learnt to part each pair, and the scores "
        "would flatter. Give a backbone that was trained on other data, or leave out --model",
        options.model);
  }
  const ModelLayer layer = activation_layer(classifier, options);
  ModelFeed feed = make_feed(dataset, &classifier, options, data, progress);
  progress.note(feed.text());
  ModelPass pass(classifier, feed, {layer}, progress);
  const Rows kept = pass.finish(dataset);
  return feature_inputs(take_rows(pass.activations.front(), kept));
}

JoinedModel join_trained(std::vector<Item> items, const std::shared_ptr<const TrainingInputs>& inputs,
                         std::vector<std::string> columns, const MlpOptions& options, std::uint64_t seed,
                         const Progress& progress) {
  TrainedModel trained = train_model(items, *inputs, options, seed, progress);
  JoinedModel model{.classifier = std::make_shared<OnnxClassifier>(
                        OnnxClassifier::from_bytes(trained.onnx, "that was trained")),
                    .class_names = std::move(trained.classes),
                    .labels = classes_of(items).labels,
                    .predicted = std::move(trained.predicted),
                    .held_out = held_out_rows(items)};
  const Matrix& values = inputs->values;
  model.feed = {std::move(items), model.classifier->input(), std::move(columns),
                SharedMatrix({inputs, values.data()}, values.rows(), values.cols())};
  return model;
}

}  // namespace fieldmark
