#include "fieldmark/study/inputs/sample.hpp"

#include <algorithm>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/split.hpp"
#include "fieldmark/encoder/catalogue.hpp"
#include "fieldmark/encoder/packing.hpp"

namespace fieldmark {

Embedder open_embedder(const EncoderOptions& options, const Progress& progress) {
  const auto cache = std::make_shared<Cache>(cache_folder(), progress);
  const Machines& machines = options.machines;
  if (machines.own_encoder && machines.device != Machines().device)
    throw UsageError("--device is for the built-in encoders; an object chooses its device itself");
  // On a cluster the device is the workers', which this machine may lack.
  const std::string device = machines.workers ? Machines().device : machines.device;
  Embedder embedder(machines.own_encoder ? machines.own_encoder
                                         : open_encoder(options.encoder, precision_named(options.precision),
                                                        *cache, progress, device),
                    cache, progress, {machines.workers, machines.device});
  if (!embedder.identity().lasting) {
    progress.note(fmt::format("{} states no identity, so its vectors are not cached for later.",
                              embedder.identity().name));
  }
  return embedder;
}

Dataset read_sample(const DataSource& data, const DataOptions& options, const Progress& progress,
                    bool needs_labels) {
  options.check();
  Dataset dataset =
      read_dataset(data, {.needs_paths = options.features.empty() && options.feature_columns.empty(),
                          .path_column = options.path_column,
                          .label_column = options.label_column,
                          .feature_columns = options.feature_columns,
                          .individual = options.individual,
                          .needs_labels = needs_labels});
  for (const auto& note : dataset.notes) progress.note(note);
  if (options.max_per_class > 0) keep_per_class(dataset, options.max_per_class, options.seed);
  hash_table_rows(dataset);
  return dataset;
}

void hash_table_rows(Dataset& dataset) {
  if (!dataset.features) return;
  Rows order = all_rows(dataset.features->names.size());
  std::ranges::sort(order, {},
                    [&](int column) -> const std::string& { return dataset.features->names[column]; });
  hash_with_vectors(dataset.items,
                    Matrix(feature_values(*dataset.features, dataset.items)(Eigen::all, order)));
}

void hash_with_vectors(std::vector<Item>& items, const MatrixView& vectors, const Progress& progress) {
  Tally tally(progress, "Reading files", std::ranges::count_if(items, [](const Item& item) {
                return item.hash.empty() && has_picture(item);
              }));
  parallel_for(items.size(), [&](int row) {
    Item& item = items[row];
    if (!item.hash.empty()) return;
    if (has_picture(item)) {
      const bool is_read = failure_of([&] { item.hash = picture_hash(item); }).empty();
      tally.add(1);
      if (is_read) return;
    }
    item.file.clear();
    item.held.reset();
    item.hash = sha256(pack_vector(vectors.row(row)));
  });
}

DatasetOptions dataset_options_of(const Json& result) {
  Json settings = Json::object();
  // The last wins, since it is the part that is exported.
  for (const char* part : {"bridge", "compare", "describe", "subclasses"}) {
    if (result.contains(part)) settings = result[part].value("settings", settings);
  }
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
