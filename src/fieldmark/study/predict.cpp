#include "fieldmark/study/predict.hpp"

#include <fmt/format.h>

#include "fieldmark/encoder/fingerprint.hpp"
#include "fieldmark/marks/softmax.hpp"
#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {
namespace {

Dataset unlabelled_images(const DataSource& images) { return read_dataset(images, {.needs_labels = false}); }

}  // namespace

Table prediction_table(const std::vector<ClassifiedImage>& images) {
  Table table{.columns = {"path", "predicted", "probability", "runner_up", "lead", "baseline",
                          "unlike_every_class", "why"}};
  const auto number = [](float value) { return fmt::format("{:.4f}", value); };
  for (const ClassifiedImage& image : images) {
    table.rows.push_back({image.path, image.label, number(image.prediction.probability), image.runner_up,
                          number(image.prediction.lead), number(image.baseline()),
                          image.unlike_every_class ? "true" : "false",
                          fmt::to_string(fmt::join(image.reason_texts(), "; "))});
  }
  return table;
}

float ClassifiedImage::baseline() const {
  float rest = prediction.lead;
  for (const Reason& reason : reasons) rest -= reason.contribution;
  return rest;
}

std::vector<std::string> ClassifiedImage::reason_texts() const {
  std::vector<std::string> texts;
  texts.reserve(reasons.size());
  for (const auto& [text, present, contribution] : reasons) {
    texts.push_back(
        fmt::format("{} \"{}\" {:+.2f}", present ? "more like" : "less like", text, contribution));
  }
  return texts;
}

Embedder open_same_encoder(const EncoderIdentity& identity, const PredictOptions& options,
                           const Progress& progress) {
  if (options.encoder.empty() && Path(identity.name).is_absolute() && !exists(Path(identity.name)))
    throw Error("the run's encoder is no longer at {}; say where it is with --encoder", identity.name);
  Embedder embedder =
      open_embedder({options.encoder.empty() ? identity.name : options.encoder,
                     options.precision.empty() ? std::string(name_of(identity.precision)) : options.precision,
                     options.machines},
                    progress);
  if (!is_same_model(identity, embedder.encoder(), embedder.identity())) {
    if (embedder.identity().name == identity.name && !identity.fingerprint.empty()) {
      throw Error(
          "{} is not the model that this classifier was made with, though it has that name: its vectors, its "
          "framing or its identity differ. Has it been trained since?",
          identity.name);
    }
    throw Error(
        "{} is not the model that this classifier was made with, which was {} at the time; point --encoder "
        "at that one",
        embedder.identity().name, identity.name);
  }
  return embedder;
}

void embed_prompts(Classifier& classifier, Embedder& embedder) {
  std::vector<std::string> prompts;
  for (const MarkedClass& marked : classifier) {
    for (const Mark& mark : marked.marks) prompts.push_back(mark.prompt);
  }
  const Matrix vectors = embedder.embed_phrases(prompts);
  int row = 0;
  for (MarkedClass& marked : classifier) {
    for (Mark& mark : marked.marks) mark.vector = vectors.row(row++);
  }
}

std::vector<ClassifiedImage> classify_vectors(const ClassifierFile& file, const Matrix& vectors) {
  const std::vector<Prediction> predictions = predict(file.classes, vectors);
  const std::vector<bool> unlike = file.appearance.unlike_every_class(vectors);
  std::vector<ClassifiedImage> images;
  for (int row = 0; row < vectors.rows(); ++row) {
    const Prediction& prediction = predictions[row];
    images.push_back({"", file.classes[prediction.label].name, file.classes[prediction.runner_up].name,
                      prediction, reasons_for(prediction, file.classes, vectors.row(row)), unlike[row]});
  }
  return images;
}

Matrix class_probabilities(ClassifierFile file, const DataSource& images, const PredictOptions& options,
                           const Progress& progress) {
  Dataset dataset = unlabelled_images(images);
  Embedder embedder = open_same_encoder(file.encoder, options, progress);
  const Matrix vectors = embedder.embed_images(dataset);
  if (!dataset.skipped.empty()) throw ReadError(dataset.skipped.front().path, dataset.skipped.front().reason);
  embed_prompts(file.classes, embedder);
  return softmax(class_scores(file.classes, vectors)).transpose();
}

Matrix class_probabilities(ClassifierFile file, const MatrixView& vectors, const PredictOptions& options,
                           const Progress& progress) {
  if (vectors.cols() != file.appearance.centres.cols())
    throw UsageError("the vectors have {} values each, but those of {} have {}", vectors.cols(),
                     file.encoder.name, file.appearance.centres.cols());
  Embedder embedder = open_same_encoder(file.encoder, options, progress);
  // Scores are linear in a vector, so the lengths are divided out of them and the vectors are not copied.
  embed_prompts(file.classes, embedder);
  const Vector biases = class_scores(file.classes, RowVector::Zero(vectors.cols()));
  const RowVector lengths = vectors.rowwise().norm().transpose().cwiseMax(std::numeric_limits<float>::min());
  Matrix scores = class_scores(file.classes, vectors).colwise() - biases;
  scores.array().rowwise() /= lengths.array();
  return softmax(scores.colwise() + biases).transpose();
}

std::vector<ClassifiedImage> classify(const PredictRequest& request, const Progress& progress) {
  const auto& [run, paths, held, output, options] = request;
  ClassifierFile file = read_classifier(run);
  Dataset dataset = held.held ? unlabelled_images(held) : list_images(paths);
  std::vector<Path> inputs = run_files(is_directory(run) ? run : run.parent_path());
  inputs.push_back(run);
  if (!output.empty()) check_output_file(output, dataset, inputs);
  Embedder embedder = open_same_encoder(file.encoder, options, progress);
  const Matrix vectors = embedder.embed_images(dataset);
  report_skipped(dataset, progress);
  embed_prompts(file.classes, embedder);
  if (!file.truth_rules) progress.note(untested_phrases_note);
  std::vector<ClassifiedImage> images = classify_vectors(file, vectors);
  for (std::size_t row = 0; row < images.size(); ++row) {
    images[row].path = dataset.items[row].path;
    images[row].source_row = dataset.items[row].source_row;
  }
  if (!output.empty()) write_file(output, to_csv(prediction_table(images)));
  return images;
}

}  // namespace fieldmark
