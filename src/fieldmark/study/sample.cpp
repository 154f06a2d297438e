#include "fieldmark/study/sample.hpp"

#include "fieldmark/data/split.hpp"
#include "fieldmark/encoder/catalogue.hpp"

namespace fieldmark {

Embedder open_embedder(const EncoderOptions& options, const Progress& progress) {
  const auto cache = std::make_shared<Cache>(cache_folder());
  return {open_encoder(options.encoder, precision_named(options.precision), *cache, progress), cache,
          progress};
}

Dataset read_sample(const Path& data, const DataOptions& options, const Progress& progress) {
  options.check();
  Dataset dataset =
      read_dataset(data, {.needs_paths = options.features.empty() && options.feature_columns.empty(),
                          .path_column = options.path_column,
                          .label_column = options.label_column,
                          .feature_columns = options.feature_columns,
                          .individual = options.individual});
  for (const auto& note : dataset.notes) progress.note(note);
  if (options.max_per_class > 0) keep_per_class(dataset, options.max_per_class, options.seed);
  return dataset;
}

DatasetOptions dataset_options_of(const Json& result) {
  const Json settings =
      result.value(result.contains("subclasses") ? "subclasses" : "describe", Json::object())
          .value("settings", Json::object());
  return {.needs_paths = false,
          .path_column = settings.value("path-column", ""),
          .label_column = settings.value("label-column", ""),
          .feature_columns = settings.value("feature-columns", ""),
          .individual = settings.value("individual", "")};
}

void report_skipped(const Dataset& dataset, const Progress& progress) {
  constexpr std::size_t shown = 10;
  const auto& skipped = dataset.skipped;
  if (dataset.items.empty()) {
    throw Error(
        "no image could be read{}",
        skipped.empty() ? "" : fmt::format("; the first, {}: {}", skipped[0].path, skipped[0].reason));
  }
  for (const auto& file : std::span(skipped).first(std::min(shown, skipped.size()))) {
    progress.note(fmt::format("Skipped {}: {}.", file.path, file.reason));
  }
  if (skipped.size() > shown) progress.note(fmt::format("Skipped {} more files.", skipped.size() - shown));
}

}  // namespace fieldmark
