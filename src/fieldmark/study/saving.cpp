#include "fieldmark/study/saving.hpp"

#include <algorithm>
#include <set>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/data/npy.hpp"
#include "fieldmark/report/report.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/sample.hpp"

namespace fieldmark {
namespace {

/// The same for the same images under the same labels.
std::string fingerprint(const Inputs& inputs) {
  std::string text;
  for (const int row : inputs.in_hash_order(all_rows(inputs.dataset.items.size()))) {
    text += inputs.dataset.items[row].hash + inputs.dataset.items[row].label + '\n';
  }
  return sha256(text).substr(0, 16);
}

/// Test images with a near-copy, or the same individual, among the others. They make accuracy look too good.
Json leaks(const Inputs& inputs) {
  const auto& items = inputs.dataset.items;
  const bool has_test = std::ranges::count(items, Split::test, &Item::split) > 0;
  const auto is_judged = [&](int row) { return items[row].split == (has_test ? Split::test : Split::val); };
  std::map<int, int> learned;
  for (const int row : all_rows(items.size())) {
    if (!is_judged(row)) learned.try_emplace(inputs.individuals[row], row);
  }
  const auto image = [&](int row) { return Json{{"path", items[row].path}, {"hash", items[row].hash}}; };
  Json json = Json::array();
  for (const int row : all_rows(items.size())) {
    const auto twin = learned.find(inputs.individuals[row]);
    if (is_judged(row) && twin != learned.end())
      json.push_back({{"test", image(row)}, {"train", image(twin->second)}});
  }
  return json;
}

Json data_json(const Inputs& inputs) {
  const Dataset& dataset = inputs.dataset;
  Json skipped = Json::array();
  for (const auto& [path, reason] : dataset.skipped) skipped.push_back({{"path", path}, {"reason", reason}});
  return {{"source", dataset.source.string()},
          {"root", dataset.root.string()},
          {"fingerprint", fingerprint(inputs)},
          {"images", dataset.items.size()},
          {"individuals", std::set(inputs.individuals.begin(), inputs.individuals.end()).size()},
          {"classes", inputs.classes.names.size()},
          {"columns", dataset.columns},
          {"notes", dataset.notes},
          {"skipped", skipped},
          {"leaks", leaks(inputs)}};
}

/// A run is about one set of images. Its other part may be of an earlier or larger version of it, but not of
/// another set.
void check_kept_part(const Path& folder, const std::string& name, const Table& earlier,
                     const Dataset& dataset) {
  std::set<std::string_view> known;
  for (const Item& item : dataset.items) known.insert(item.hash);
  const auto column = earlier.find("hash");
  if (column &&
      std::ranges::none_of(earlier.rows, [&](const auto& row) { return known.contains(row[*column]); })) {
    throw Error(
        "{} holds the result of `{}` on other images; choose another folder, or replace it all with `run`",
        folder.string(), name);
  }
}

/// F.npy and F.rows.csv, since a run's two parts may cover different rows.
void stage_view(RunUpdate& update, const View& view, const Dataset& dataset) {
  Table rows{.columns = {"hash"}};
  for (const Item& item : dataset.items) rows.rows.push_back({item.hash});
  write_npy(update.stage("views/" + view.name + ".npy"), view.vectors);
  write_file(update.stage("views/" + view.name + ".rows.csv"), to_csv(rows));
}

}  // namespace

void check_destination(const Path& folder, const Dataset& dataset, const std::vector<Path>& other_inputs) {
  check_run_folder(folder);
  std::vector<Path> tables = other_inputs;
  tables.push_back(dataset.source);
  for (const Path& file : run_files(folder)) protect_inputs(file, {}, tables);
}

Json save_run(const Path& folder, const Inputs& inputs, const std::vector<Part>& parts,
              const Progress& progress) {
  RunUpdate update(folder);
  const Json earlier = read_result(folder);
  const Table earlier_images = parts.size() < 2 ? read_image_table(folder) : Table();
  Json result{{"format", format_version}, {"fieldmark", FIELDMARK_VERSION}, {"data", data_json(inputs)}};
  for (const std::string name : {"describe", "subclasses"}) {
    if (!earlier.contains(name) || std::ranges::count(parts, name, &Part::name) > 0) continue;
    check_kept_part(folder, name, earlier_images, inputs.dataset);
    result[name] = earlier[name];
    if (earlier[name].at("fingerprint") != result["data"]["fingerprint"]) {
      progress.note(fmt::format(
          "The result of `{}` in this run is kept, but was made from a different set of these images.",
          name));
    }
  }

  Columns columns;
  for (const Part& part : parts) {
    result[part.name] = part.result;
    result[part.name]["fingerprint"] = fingerprint(inputs);
    columns.insert(part.columns.begin(), part.columns.end());
    for (const auto& [name, text] : part.texts) write_file(update.stage(name), text);
    for (const auto& [name, matrix] : part.matrices) write_npy(update.stage(name), matrix);
  }
  // The user's own vectors are not copied.
  for (const auto* view : {&inputs.embedding, &inputs.other_view}) {
    if (*view && (*view)->name != "features") stage_view(update, **view, inputs.dataset);
  }
  const Thumbnails thumbnails = make_thumbnails(result, inputs.dataset, read_thumbnails(folder), progress);
  write_file(update.stage("thumbnails.json"), to_text(thumbnails));
  write_file(update.stage("images.csv"), to_csv(image_table(inputs.dataset, columns, earlier_images)));
  write_file(update.stage("report.html"), render_report(result, thumbnails));
  write_file(update.stage("result.json"), to_text(result, 1) + "\n");
  update.commit();
  return result;
}

}  // namespace fieldmark
