#include "fieldmark/study/live/run.hpp"

#include <algorithm>
#include <charconv>

#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {
namespace {

/// A folder stands for the table inside it, where the run's data was a table of that name.
DataPlace given_place(const Path& place, const DataPlace& stored) {
  if (!is_directory(place)) return {place, place.parent_path(), true};
  const Path table = place / stored.source.filename();
  return {is_regular_file(table) ? table : place, place, true};
}

}  // namespace

bool leaves_by_link(const Path& file, const Path& folder) {
  Path way;
  for (const Path& step : file) {
    const bool was_inside = is_inside(way, folder);
    std::error_code absent;
    way = canonical(way / step, absent);
    if (absent) return false;
    if (was_inside && step != ".." && !is_inside(way, folder)) return true;
  }
  return false;
}

std::vector<Path> own_files(const Path& folder) {
  std::vector<Path> files = run_files(folder);
  std::erase_if(files, [](const Path& file) { return !is_regular_file(file); });
  for (const Path& file : files) {
    if (!is_inside(real_path(file), folder))
      throw Error("{} is a link that leads out of the run, and is not followed", file.string());
  }
  return files;
}

std::string run_stamp(const Path& folder) {
  const RunReading reading(folder);
  std::string stamp;
  for (const Path& file : own_files(folder)) {
    if (file.filename() == "decisions.json") continue;
    stamp += fmt::format("{} {} {}\n", file.string(), file_size(file),
                         last_write_time(file).time_since_epoch().count());
  }
  return stamp;
}

StoredRun::StoredRun(Path run_folder, const std::vector<std::string>& other_places)
    : folder(std::move(run_folder)) {
  const RunReading reading(folder);
  own_files(folder);
  result = read_finished_result(folder);
  images = read_image_table(folder);
  const Json& data = result.at("data");
  const DataPlace stored{folder / data.value("source", ""), folder / data.value("root", "")};
  places.reserve(other_places.size() + 1);
  for (const auto& place : other_places) places.push_back(given_place(absolute(Path(place)), stored));
  places.push_back(stored);
}

std::string_view StoredRun::cell(int row, std::string_view column) const {
  const auto place = images.find(column);
  return place ? std::string_view(images.rows[row][*place]) : "";
}

int StoredRun::index_in(int row, std::string_view column, std::size_t count) const {
  const std::string_view text = cell(row, column);
  int index = -1;
  std::from_chars(text.data(), text.data() + text.size(), index);
  if (index >= 0 && std::cmp_less(index, count)) return index;
  throw Error(R"({}, line {}: "{}" does not fit this run as a {})", (folder / "images.csv").string(),
              images.lines[row], text, column);
}

const Json& StoredRun::settings(const std::string& part) const {
  if (!result.contains(part)) throw UsageError("this needs a run with the result of `fieldmark {}`", part);
  return result.at(part).at("settings");
}

Json StoredRun::short_hashes(const Rows& rows, std::size_t limit) const {
  Json hashes = Json::array();
  for (const int row : std::span(rows).first(std::min(limit, rows.size())))
    hashes.push_back(cell(row, "hash").substr(0, 16));
  return hashes;
}

}  // namespace fieldmark
