#include "fieldmark/study/predict.hpp"

#include <fmt/format.h>

#include "fieldmark/store/classifier_file.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/outputs.hpp"
#include "fieldmark/study/sample.hpp"

namespace fieldmark {
namespace {

Table to_table(const std::vector<ClassifiedImage>& images) {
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

}  // namespace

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
  Embedder embedder = open_embedder(
      {options.encoder.empty() ? identity.name : options.encoder,
       options.precision.empty() ? std::string(name_of(identity.precision)) : options.precision},
      progress);
  if (embedder.identity().digest != identity.digest) {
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

std::vector<ClassifiedImage> classify(const Path& run, const std::vector<Path>& paths, const Path& output,
                                      const PredictOptions& options, const Progress& progress) {
  ClassifierFile file = read_classifier(run);
  Dataset dataset = list_images(paths);
  std::vector<Path> inputs = run_files(is_directory(run) ? run : run.parent_path());
  inputs.push_back(run);
  if (!output.empty()) check_output_file(output, dataset, inputs);
  Embedder embedder = open_same_encoder(file.encoder, options, progress);
  const Matrix vectors = embedder.embed_images(dataset);
  report_skipped(dataset, progress);
  embed_prompts(file.classes, embedder);
  if (!file.truth_rules) progress.note(untested_phrases_note);
  std::vector<ClassifiedImage> images = classify_vectors(file, vectors);
  for (std::size_t row = 0; row < images.size(); ++row) images[row].path = dataset.items[row].path;
  if (!output.empty()) write_file(output, to_csv(to_table(images)));
  return images;
}

}  // namespace fieldmark
