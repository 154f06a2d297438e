#include "fieldmark/study/loading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fieldmark/data/picture.hpp"
#include "fieldmark/study/inputs/individuals.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/models/session.hpp"

namespace fieldmark {
namespace {

bool has_images(const Dataset& dataset) { return std::ranges::any_of(dataset.items, has_picture); }

void check_class_count(const Dataset& dataset) {
  constexpr std::size_t most = 100'000;
  if (dataset.items.size() <= most) return;
  if (const std::size_t count = classes_of(dataset.items).names.size(); count > most)
    throw Error(
        "{} has {} different labels, and the limit is {}; if they are not classes, give --label-column",
        dataset.source.string(), count, most);
}

void note_missing_files(const Dataset& dataset, const Progress& progress) {
  const auto is_missing = [](const Item& item) { return !has_picture(item) && !item.path.empty(); };
  const auto first = std::ranges::find_if(dataset.items, is_missing);
  if (first == dataset.items.end()) return;
  progress.note(fmt::format("Rows whose file cannot be read are used by their vectors alone: {}, first {}.",
                            std::ranges::count_if(dataset.items, is_missing), first->path));
}

void load_embedding(Inputs& inputs, const DataOptions& options, const Progress& progress) {
  if (options.features.empty() && !has_images(inputs.dataset)) return;
  inputs.embedder = std::make_unique<Embedder>(open_embedder(options, progress));
  if (!options.features.empty() &&
      is_from_encoder(inputs.subclass_view(), inputs.dataset, *inputs.embedder)) {
    inputs.embedding.swap(inputs.other_view);
    if (inputs.embedding) inputs.embedding->normalize();
    return;
  }
  if (!has_images(inputs.dataset)) return inputs.embedder.reset();
  if (!options.features.empty()) {
    progress.note(fmt::format("The vectors in {} are not from {}, so marks are found from the images.",
                              options.features, options.encoder));
  }
  inputs.embedding = embedding_view(inputs.dataset, *inputs.embedder);
}

/// What `--view auto` comes to on this data. The user's vectors stand in for the embedding.
std::string chosen_view(const Dataset& dataset, const DataOptions& data, const ViewOptions& options) {
  const bool has_features = !data.features.empty();
  if (options.view == "auto" && options.needs_model()) return "explanations";
  if (options.view == "auto" && !has_features) {
    if (dataset.features) return "columns";
    if (common_stack(dataset.items) != nullptr) return "pixels";
  }
  if (options.view == "auto" || options.view == "embedding") return has_features ? "features" : "embedding";
  return options.view;
}

/// A model that is trained on the embedding has paid for it, and the groups then get names.
bool gets_embedding(const Dataset& dataset, const DataOptions& data, const ViewOptions& options) {
  return options.needs_model() && options.model.empty() &&
         trains_on_embedding(dataset, data, options.training);
}

/// The paper clusters only the held-out images, so no others are explained.
void load_held_out_explanations(Inputs& inputs, std::span<const int> targets) {
  ModelSession& model = *inputs.model;
  const View held_out = model.explanations(model.held_out(), targets);
  View all = model.hidden_values();
  Matrix vectors = Matrix::Zero(all.vectors.rows(), held_out.vectors.cols());
  vectors(model.held_out(), Eigen::all) = held_out.vectors.values();
  inputs.other_view = {held_out.name, std::move(vectors), all.source_rows, model.held_out()};
  if (!inputs.embedding) inputs.copies_view = std::move(all);
}

void load_model_view(Inputs& inputs, const std::string& view, const ViewOptions& options) {
  ModelSession& model = *inputs.model;
  const Rows rows = all_rows(inputs.dataset.items.size());
  if (view == "activations") inputs.other_view = model.activations(rows);
  if (view != "explanations") return;
  const std::vector<int>& targets = options.groups_by_prediction() ? model.predicted() : model.labels();
  if (options.cluster == "paper" && model.held_out().size() < rows.size())
    return load_held_out_explanations(inputs, targets);
  inputs.other_view = model.explanations(rows, targets);
}

}  // namespace

Inputs load_inputs(Dataset dataset, const DataOptions& options, const Needs& needs,
                   const Progress& progress) {
  check_class_count(dataset);
  named_individuals(dataset, options.individual);  // A wrong name is refused before the work.
  const ViewOptions* subclasses = needs.subclasses;
  if (const auto& own = options.machines.own_encoder;
      own && needs.embedding && subclasses == nullptr && !own->has_text_tower())
    throw UsageError("{} has no encode_texts, so no phrase can be scored", options.encoder);
  const std::string view = subclasses != nullptr ? chosen_view(dataset, options, *subclasses) : "";
  if ((view == "embedding" || view == "pixels") && !has_images(dataset))
    throw UsageError("--view {} needs images, but {} names none", view, dataset.source.string());
  const bool needs_embedding = needs.embedding || view == "embedding" ||
                               (subclasses != nullptr && gets_embedding(dataset, options, *subclasses));
  Inputs inputs{.dataset = std::move(dataset), .seed = options.seed};
  if (!options.features.empty() && (needs_embedding || view == "features")) {
    inputs.other_view = feature_view(inputs.dataset, options, progress);
    note_missing_files(inputs.dataset, progress);
  } else if (view == "columns") {
    inputs.other_view = column_view(inputs.dataset);
  } else if (view == "pixels") {
    inputs.other_view = pixel_view(inputs.dataset, progress);
  }
  if (needs_embedding) load_embedding(inputs, options, progress);
  if (subclasses != nullptr && subclasses->needs_model()) {
    inputs.model = std::make_shared<ModelSession>(inputs.dataset, *subclasses, options, progress,
                                                  view == "explanations");
    // Where `describe` draws no split, the run's is the model's.
    if (!needs.embedding) inputs.dataset.items = inputs.model->items();
  }
  report_skipped(inputs.dataset, progress);
  if (inputs.embedding) inputs.embedding->align_with(inputs.dataset);
  if (inputs.other_view) inputs.other_view->align_with(inputs.dataset);
  if (inputs.model) load_model_view(inputs, view, *subclasses);
  if (!inputs.embedding && !inputs.other_view)
    throw Error("{} names no images, so no phrase can be scored", inputs.dataset.source.string());
  inputs.identify_individuals(options.individual, progress);
  return inputs;
}

}  // namespace fieldmark
