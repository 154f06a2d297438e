#include "fieldmark/study/saving.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/report/report.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/inputs/leaks.hpp"
#include "fieldmark/study/outputs.hpp"
#include "fieldmark/study/sight.hpp"

namespace fieldmark {
namespace {

constexpr std::array part_names{"describe", "subclasses", "compare", "bridge"};

/// The same for the same images under the same labels.
std::string fingerprint(const Inputs& inputs) {
  std::string text;
  for (const int row : inputs.in_hash_order(all_rows(inputs.dataset.items.size()))) {
    text += inputs.dataset.items[row].hash + inputs.dataset.items[row].label + '\n';
  }
  return sha256(text).substr(0, 16);
}

Json data_json(const Inputs& inputs, const Path& folder) {
  const Dataset& dataset = inputs.dataset;
  Json skipped = Json::array();
  for (const auto& [path, reason] : dataset.skipped)
    skipped.push_back({{"path", valid_utf8(path)}, {"reason", reason}});
  return {{"source", dataset.is_held ? "" : stored_path(dataset.source, folder)},
          {"root", stored_path(dataset.root, folder)},
          {"fingerprint", fingerprint(inputs)},
          {"images", dataset.items.size()},
          {"individuals", std::set(inputs.individuals.begin(), inputs.individuals.end()).size()},
          {"classes", inputs.classes.names.size()},
          {"columns", dataset.columns},
          {"notes", dataset.notes},
          {"skipped", skipped},
          {"leaks", inputs.embedding || inputs.other_view ? find_leaks(inputs) : Json::array()}};
}

/// Whether half the images of the smaller set are in the other.
bool is_mostly_shared(const Table& earlier, const Dataset& dataset) {
  const auto column = earlier.find("hash");
  if (!column) return true;
  std::set<std::string_view> known;
  for (const Item& item : dataset.items) known.insert(item.hash);
  const auto shared =
      std::ranges::count_if(earlier.rows, [&](const auto& row) { return known.contains(row[*column]); });
  return 2 * shared >= std::min(std::ssize(earlier.rows), std::ssize(known));
}

/// F.npy and F.rows.csv, since a run's two parts may cover different rows.
void stage_view(RunUpdate& update, const View& view, const Dataset& dataset) {
  Table rows{.columns = {"hash"}};
  const bool is_whole = view.made_rows.empty();
  for (const int row : is_whole ? all_rows(dataset.items.size()) : view.made_rows)
    rows.rows.push_back({dataset.items[row].hash});
  write_npy(update.stage("views/" + view.name + ".npy"),
            is_whole ? view.vectors : SharedMatrix(take_rows(view.vectors, view.made_rows)));
  write_file(update.stage("views/" + view.name + ".rows.csv"), to_csv(rows));
}

/// The view in which subclasses were sought belongs to that part, and a view that no part uses goes. The
/// user's own vectors are not copied. `kept` holds the parts that this job leaves alone.
void update_views(RunUpdate& update, const Inputs& inputs, const Json& kept) {
  for (const std::string name : stored_views) {
    if (kept.contains("subclasses") && kept["subclasses"].at("view") == name) continue;
    const auto& view = name == "embedding" ? inputs.embedding : inputs.other_view;
    if (view && view->name == name) {
      stage_view(update, *view, inputs.dataset);
    } else if (name != "embedding" || !kept.contains("describe")) {
      for (const char* ending : {".npy", ".rows.csv"}) update.discard("views/" + name + ending);
    }
  }
}

Columns columns_of(const std::vector<Part>& parts) {
  Columns columns;
  for (const Part& part : parts) columns.insert(part.columns.begin(), part.columns.end());
  return columns;
}

}  // namespace

void check_destination(const Path& folder, const Dataset& dataset, const std::vector<Path>& other_inputs) {
  check_run_folder(folder);
  std::vector<Path> tables = other_inputs;
  tables.push_back(dataset.source);
  for (const Path& file : run_files(folder)) protect_inputs(file, {}, tables);
}

void check_kept_parts(const Path& folder, const std::vector<std::string>& fresh, const Dataset& dataset) {
  if (!exists(folder / "result.json")) return;
  const RunReading reading(folder);
  const Json earlier = read_result(folder);
  const auto kept = std::ranges::find_if(part_names.rbegin(), part_names.rend(), [&](const char* name) {
    return earlier.contains(name) && std::ranges::count(fresh, name) == 0;
  });
  if (kept == part_names.rend() ||
      (!dataset.is_held && earlier.at("data").at("source") == stored_path(dataset.source, folder)))
    return;
  if (is_mostly_shared(read_image_table(folder), dataset)) return;
  const bool run_replaces_all = !earlier.contains("compare") && !earlier.contains("bridge");
  throw Error("{} holds the result of `{}` on other images; choose another folder{}", folder.string(), *kept,
              run_replaces_all ? ", or replace it all with `run`" : "");
}

std::string stored_path(const Path& path, const Path& folder) {
  const Path run = real_path(folder);
  return is_inside(path, run) ? path.lexically_relative(run) : path;
}

Json save_run(const Path& folder, const Inputs& inputs, const std::vector<Part>& parts,
              const Progress& progress) {
  RunUpdate update(folder);
  std::vector<std::string> names(parts.size());
  std::ranges::transform(parts, names.begin(), &Part::name);
  check_kept_parts(folder, names, inputs.dataset);  // Another job may have saved since this one began.
  const Json earlier = read_result(folder);
  Json result{
      {"format", format_version}, {"fieldmark", FIELDMARK_VERSION}, {"data", data_json(inputs, folder)}};
  for (const std::string name : part_names) {
    if (!earlier.contains(name) || std::ranges::count(parts, name, &Part::name) > 0) continue;
    result[name] = earlier[name];
    if (earlier[name].at("fingerprint") != result["data"]["fingerprint"]) {
      progress.note(fmt::format(
          "The result of `{}` in this run is kept, but was made from a different set of these images.",
          name));
    }
  }
  // A job without a view cannot look for copies.
  if (!inputs.embedding && !inputs.other_view && earlier.contains("data") &&
      earlier["data"].at("fingerprint") == result["data"]["fingerprint"]) {
    for (const char* key : {"individuals", "leaks"}) result["data"][key] = earlier["data"].at(key);
  }
  if (!result.contains("describe") || std::ranges::any_of(parts, &Part::needs_views))
    update_views(update, inputs, result);

  const auto is_kept = [&](const char* name) { return result.contains(name); };
  const bool keeps_a_part = std::ranges::any_of(part_names, is_kept);
  for (const Part& part : parts) {
    result[part.name] = part.result;
    result[part.name]["fingerprint"] = Json(result["data"]["fingerprint"]);
    result[part.name].update(sight_of(part, inputs));
    for (const auto& [name, text] : part.texts) write_file(update.stage(name), text);
    for (const auto& [name, matrix] : part.matrices) write_npy(update.stage(name), matrix);
  }
  const Thumbnails thumbnails = make_thumbnails(result, inputs.dataset, read_thumbnails(folder), progress);
  write_file(update.stage("thumbnails.json"), to_text(thumbnails));
  const Table images = image_table(inputs.dataset, columns_of(parts),
                                   keeps_a_part && parts.size() < 2 ? read_image_table(folder) : Table());
  write_file(update.stage("images.csv"), to_csv(images));
  write_file(update.stage("report.html"), render_report(folder, result, thumbnails, images));
  write_file(update.stage("result.json"), to_text(result, 1) + "\n");
  update.commit();
  return result;
}

}  // namespace fieldmark
