#include "fieldmark/study/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "fieldmark/data/text.hpp"
#include "fieldmark/study/sample.hpp"
#include "fieldmark/subclass/duplicates.hpp"

namespace fieldmark {
namespace {

/// The place of `--individual` among the user's columns; -1 if the option is not given.
int individual_column(const Dataset& dataset, const std::string& name) {
  if (name.empty()) return -1;
  auto found = std::ranges::find(dataset.columns, name);
  if (found == dataset.columns.end()) found = std::ranges::find(dataset.columns, name_key(name), name_key);
  if (found != dataset.columns.end()) return static_cast<int>(found - dataset.columns.begin());
  throw UsageError("--individual names the column \"{}\", but {} has {}", name, dataset.source.string(),
                   dataset.columns.empty() ? "no columns besides path, label and split"
                                           : fmt::format("only {}", fmt::join(dataset.columns, ", ")));
}

std::vector<int> given_individuals(const Dataset& dataset, int column) {
  if (column < 0) return {};
  std::map<std::string, int> numbers;
  std::vector<int> individuals;
  for (const Item& item : dataset.items) {
    const std::string name = tidy_spaces(item.cells[column]);
    individuals.push_back(name.empty() ? -1 : numbers.try_emplace(name, numbers.size()).first->second);
  }
  return individuals;
}

/// Near-copies are judged against the distance to the fifth neighbour. Where most classes are smaller than
/// that, it is the distance between classes, and each would pass for one burst. So their means are taken away
/// first.
std::vector<int> individuals_of(const Matrix& vectors, const Inputs& inputs) {
  const Classes& classes = inputs.classes;
  const std::vector<int>& given = inputs.given_individuals;
  constexpr std::size_t tiny = 5;
  const auto members = rows_by_group(classes.labels, static_cast<int>(classes.names.size()));
  const auto is_tiny = [&](int label) { return members[label].size() <= tiny; };
  if (2 * std::ranges::count_if(classes.labels, is_tiny) < vectors.rows())
    return find_individuals(vectors, given);
  Matrix centred = vectors;
  for (const Rows& rows : members) {
    if (rows.size() < 2) continue;
    const RowVector mean = take_rows(vectors, rows).colwise().mean();
    for (const int row : rows) centred.row(row) -= mean;
  }
  // One file under two labels would now have two vectors.
  std::map<std::string_view, int> first_rows;
  for (int row = 0; row < centred.rows(); ++row) {
    centred.row(row) = centred.row(first_rows.try_emplace(inputs.dataset.items[row].hash, row).first->second);
  }
  return find_individuals(centred, given);
}

bool has_images(const Dataset& dataset) {
  return std::ranges::any_of(dataset.items, [](const Item& item) { return !item.file.empty(); });
}

void note_missing_files(const Dataset& dataset, const Progress& progress) {
  const auto is_missing = [](const Item& item) { return item.file.empty() && !item.path.empty(); };
  const auto first = std::ranges::find_if(dataset.items, is_missing);
  if (first == dataset.items.end()) return;
  progress.note(fmt::format("Rows whose file cannot be read are used by their vectors alone: {}, first {}.",
                            std::ranges::count_if(dataset.items, is_missing), first->path));
}

void load_embedding(Inputs& inputs, const DataOptions& options, const Progress& progress) {
  inputs.embedder = std::make_unique<Embedder>(open_embedder(options, progress));
  if (!options.features.empty() &&
      is_from_encoder(inputs.subclass_view(), inputs.dataset, *inputs.embedder)) {
    inputs.embedding.swap(inputs.other_view);
    if (inputs.embedding) normalize_rows(inputs.embedding->vectors);
    return;
  }
  if (!has_images(inputs.dataset)) return inputs.embedder.reset();
  if (!options.features.empty()) {
    progress.note(fmt::format("The vectors in {} are not from {}, so marks are found from the images.",
                              options.features, options.encoder));
  }
  inputs.embedding = embedding_view(inputs.dataset, *inputs.embedder);
}

}  // namespace

const Matrix& Inputs::embedded() const {
  if (!embedding) throw Error("the images have not been encoded");
  return embedding->vectors;
}

const View& Inputs::subclass_view() const {
  const auto& view = other_view ? other_view : embedding;
  if (!view) throw Error("there is no view of the images");
  return *view;
}

Senses Inputs::senses(Rows rows) const {
  return {
      .phrases = [this](std::span<const std::string> phrases) { return embedder->embed_phrases(phrases); },
      .regions =
          [this, rows = std::move(rows)](std::span<const int> sample) {
            return embedder->embed_regions(take(dataset.items, take(rows, sample)));
          }};
}

Rows Inputs::in_hash_order(Rows rows) const {
  std::ranges::stable_sort(rows, {}, [&](int row) -> const std::string& { return dataset.items[row].hash; });
  return rows;
}

Json Inputs::hashes(std::span<const int> rows, std::size_t limit) const {
  Json hashes = Json::array();
  for (const int row : rows.first(std::min(limit, rows.size()))) hashes.push_back(dataset.items[row].hash);
  return hashes;
}

Inputs load_inputs(Dataset dataset, const DataOptions& options, const Needs& needs,
                   const Progress& progress) {
  const int column = individual_column(dataset, options.individual);
  Inputs inputs{.dataset = std::move(dataset), .seed = options.seed};
  if (!options.features.empty()) {
    inputs.other_view = feature_view(inputs.dataset, options.features);
    note_missing_files(inputs.dataset, progress);
  } else if (needs.subclass_view == "pixels") {
    inputs.other_view = pixel_view(inputs.dataset, progress);
  }
  if (needs.embedding || !inputs.other_view) load_embedding(inputs, options, progress);
  report_skipped(inputs.dataset, progress);
  if (inputs.other_view) inputs.other_view->align_with(inputs.dataset);
  inputs.classes = classes_of(inputs.dataset.items);
  inputs.given_individuals = given_individuals(inputs.dataset, column);
  inputs.individuals =
      individuals_of(inputs.embedding ? inputs.embedded() : inputs.subclass_view().vectors, inputs);
  return inputs;
}

}  // namespace fieldmark
