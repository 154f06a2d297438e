#include "fieldmark/study/live/inputs.hpp"

#include <algorithm>
#include <map>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/encoder/packing.hpp"
#include "fieldmark/store/image_table.hpp"

namespace fieldmark {
namespace {

/// Some rows of images.csv, and a vector for each.
struct StoredView {
  Rows rows;
  Matrix vectors;
  std::vector<std::string> notes;
};

Rows rows_with(const StoredRun& run, std::string_view column) {
  Rows rows = all_rows(run.images.rows.size());
  std::erase_if(rows, [&](int row) { return run.cell(row, column).empty(); });
  return rows;
}

/// Those of `rows` that the view has. Equal images pair off in their order, those that were clustered first.
StoredView kept_view(const StoredRun& run, const std::string& name, Rows rows) {
  const Path file = run.folder / "views" / (name + ".npy");
  if (std::ranges::count(own_files(run.folder), file) == 0)
    throw Error("{} is missing; run the job again", file.string());
  const Table hashes = read_table(rows_file_of(file));
  StoredView view{.vectors = read_npy(file)};
  if (view.vectors.rows() != std::ssize(hashes.rows))
    throw Error("{} does not have as many rows as the list beside it", file.string());
  std::multimap<std::string_view, int> places;
  for (int place = 0; place < std::ssize(hashes.rows); ++place) places.emplace(hashes.rows[place][0], place);
  std::ranges::stable_partition(rows, [&](int row) { return !run.cell(row, "role").empty(); });
  std::map<int, int> place_of_row;
  for (const int row : rows) {
    const auto [first, end] = places.equal_range(run.cell(row, "hash"));
    if (first == end) continue;
    place_of_row[row] = first->second;
    places.erase(first);
  }
  Rows taken;
  for (const auto& [row, place] : place_of_row) {
    view.rows.push_back(row);
    taken.push_back(place);
  }
  if (taken != all_rows(hashes.rows.size())) view.vectors = take_rows(view.vectors, taken);
  return view;
}

/// Older runs name the file as it was typed, and have no digest of it.
Path features_file(const StoredRun& run, const Json& part) {
  const Json stored = part.value("features", Json::object());
  if (stored.value("held", false))
    throw Error(
        "the run's vectors were an array in memory, and are not kept; give them as a .npy file to use this");
  const Path typed = part.at("settings").at("features").get<std::string>();
  const std::string digest = stored.value("digest", "");
  std::vector<Path> files{run.folder / stored.value("source", ""), absolute(typed),
                          run.folder.parent_path() / typed};
  for (const DataPlace& place : run.places) files.push_back(place.root / typed.filename());
  std::erase_if(files,
                [&](const Path& file) { return !is_regular_file(file) || leaves_by_link(file, run.folder); });
  if (files.empty()) {
    throw Error("the run's vectors, {}, are no longer where they were; name their folder with --data",
                typed.string());
  }
  for (const Path& file : files) {
    if (digest.empty() || sha256_of_file(file).starts_with(digest)) return file;
  }
  throw Error("{} has changed since the run", files.front().string());
}

/// A row without a file is known by the hash of its vector.
void check_vectors(const StoredRun& run, const Path& file, StoredView& view) {
  std::size_t same = 0;
  for (int index = 0; index < std::ssize(view.rows); ++index) {
    const int row = view.rows[index];
    const bool is_same = sha256(pack_vector(view.vectors.row(index))) == run.cell(row, "hash");
    if (!is_same && run.cell(row, "path").empty()) throw Error("{} has changed since the run", file.string());
    if (is_same) ++same;
  }
  if (same == view.rows.size()) return;
  view.notes.push_back(
      fmt::format("This run is too old to tell whether {} has changed since.", file.string()));
}

StoredView users_view(const StoredRun& run, const Json& part, const Rows& rows) {
  const Path file = features_file(run, part);
  const Matrix vectors = read_npy(file);
  Rows places = rows;
  for (int& row : places) row = run.index_in(row, "data_row", vectors.rows());
  StoredView view{rows, take_rows(vectors, places)};
  if (!part.contains("features")) {
    check_vectors(run, file, view);
  } else if (part["features"].value("normalised", false)) {
    normalize_rows(view.vectors);
  }
  return view;
}

StoredInputs inputs_of(const StoredRun& run, const Json& settings, StoredView view, const auto& label_of) {
  if (view.rows.empty()) throw Error("{} has no vectors for the rows of its images.csv", run.folder.string());
  Inputs inputs{.dataset = Dataset{.source = run.folder / "images.csv"},
                .seed = settings.value("seed", std::uint64_t{0}),
                .embedding = View{.vectors = std::move(view.vectors)}};
  Dataset& dataset = inputs.dataset;
  dataset.columns = run.result.at("data").at("columns");
  dataset.items.reserve(view.rows.size());
  for (const int row : view.rows) {
    Item& item = dataset.items.emplace_back(Item{.label = std::string(label_of(row)),
                                                 .split = split_named(run.cell(row, "split")),
                                                 .hash = std::string(run.cell(row, "hash"))});
    for (const auto& column : dataset.columns)
      item.cells.emplace_back(run.cell(row, stored_column_name(column)));
  }
  inputs.classes = classes_of(dataset.items);
  return {std::move(inputs), std::move(view.rows), std::move(view.notes)};
}

/// By their names, where a part is too old to have a digest.
bool have_one_encoder(const Json& part, const Json& other) {
  constexpr const char* key = "encoder_digest";
  return part.contains(key) && other.contains(key)
             ? part[key] == other[key]
             : part.at("settings").at("encoder") == other.at("settings").at("encoder");
}

}  // namespace

std::string_view searched_class(const StoredRun& run, int row) {
  const Json& part = run.result.at("subclasses");
  return run.cell(row,
                  part.contains("group_by") && part["group_by"] == "predicted" ? "model_class" : "label");
}

StoredInputs subclass_inputs(const StoredRun& run) {
  const Json& settings = run.settings("subclasses");
  const Json& part = run.result["subclasses"];
  const bool is_users = part.at("view") == "features";
  Rows rows = is_users ? rows_with(run, "role") : all_rows(run.images.rows.size());
  const auto class_of = [&](int row) { return searched_class(run, row); };
  std::erase_if(rows, [&](int row) { return class_of(row).empty(); });
  StoredView view = is_users ? users_view(run, part, rows) : kept_view(run, part.at("view"), rows);
  if (part.contains("paper") && view.rows.size() < rows.size())
    view.notes.push_back(fmt::format("The run explained only its {} held-out images.", view.rows.size()));
  return inputs_of(run, settings, std::move(view), class_of);
}

StoredInputs describe_inputs(const StoredRun& run) {
  const Json& settings = run.settings("describe");
  const Rows rows = rows_with(run, "predicted");
  const bool is_users =
      !settings.value("features", "").empty() && !exists(run.folder / "views/embedding.npy");
  // Where both parts use the embedding, the stored one is that of `subclasses`.
  if (!is_users && run.result.contains("subclasses") && run.result["subclasses"].at("view") == "embedding" &&
      !have_one_encoder(run.result["subclasses"], run.result["describe"])) {
    throw Error("{} keeps the vectors of another encoder than that of its marks; make it again with `run`",
                run.folder.string());
  }
  StoredView view =
      is_users ? users_view(run, run.result["describe"], rows) : kept_view(run, "embedding", rows);
  normalize_rows(view.vectors);
  if (view.rows.size() < rows.size()) {
    view.notes.push_back(
        fmt::format("The run keeps the vectors of only {} of the {} images that its marks had.",
                    view.rows.size(), rows.size()));
  }
  return inputs_of(run, settings, std::move(view), [&](int row) { return run.cell(row, "label"); });
}

}  // namespace fieldmark
