#include "fieldmark/study/live/list.hpp"

#include <algorithm>
#include <chrono>
#include <deque>

#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/live/run.hpp"

namespace fieldmark {
namespace {

namespace fs = std::filesystem;

constexpr int deepest = 8;
constexpr int most_folders = 50'000;

/// Other programs write a result.json too, and a run's own may be damaged.
bool looks_like_run(const Path& folder) {
  const Path file = folder / "result.json";
  std::error_code absent;
  if (!is_regular_file(file, absent)) return false;
  bool is_ours = exists(folder / "thumbnails.json", absent);
  if (is_ours) return true;
  failure_of([&] {
    is_ours = MappedFile(file).bytes().substr(0, 200).find(R"("fieldmark":)") != std::string_view::npos;
  });
  return is_ours;
}

/// Empty where the folder cannot be read.
std::vector<Path> folders_in(const Path& folder) {
  std::vector<Path> folders;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
    if (!entry->is_symlink(failure) && entry->is_directory(failure) &&
        !entry->path().filename().string().starts_with('.'))
      folders.push_back(entry->path());
  }
  return folders;
}

Json estimate_of(const Json& json) {
  return {{"value", json.at("value").get<double>()},
          {"low", json.at("low").get<double>()},
          {"high", json.at("high").get<double>()}};
}

void add_subclasses(Json& line, const Json& part) {
  const auto splits = [](const Json& entry) { return entry.at("verdict") == "splits"; };
  line["subclasses"] = {{"split", std::ranges::count_if(part.at("classes"), splits)},
                        {"view", part.at("view").get<std::string>()},
                        {"cluster", part.value("cluster", "default")}};
  if (part.contains("model")) line["model_accuracy"] = part["model"].at("accuracy").get<double>();
}

void add_bridge(Json& line, const Json& part) {
  const Json& recipe = part.at("recipes").at(0);
  line["bridge"] = {{"pairs", recipe.at("pairs").get<int>()},
                    {"recipe", recipe.at("name").get<std::string>()},
                    {"mean_ari", recipe.at("mean_ari").get<double>()}};
}

void add_comparison(Json& line, const Json& part) {
  const auto ran = [](const Json& row) { return row.at("ran") == true; };
  line["compared"] = std::ranges::count_if(part.at("rows"), ran);
  for (const Json& row : part.at("rows")) {
    if (ran(row) && row.at("method") == "ours" && !line.contains("accuracy"))
      line["accuracy"] = estimate_of(row.at("accuracy"));
  }
}

/// Each part's stages, and its total.
Json timings(const Json& result) {
  Json json = Json::object();
  for (const char* part : {"describe", "subclasses", "bridge", "compare"}) {
    if (!result.contains(part)) continue;
    for (const auto& [stage, seconds] : result[part].at("seconds").items())
      json[part][stage] = seconds.get<double>();
  }
  return json;
}

/// Each value is converted, so that a wrong one is found here and cannot break the whole list in the page.
Json summary(const Path& folder) {
  const Path file = folder / "result.json";
  const RunReading reading(folder);
  own_files(folder);
  const Json result = read_finished_result(folder);
  const Json& data = result.at("data");
  const auto written = std::chrono::file_clock::to_sys(last_write_time(file)).time_since_epoch();
  Json line{{"data", Path(data.at("source").get<std::string>()).filename()},
            {"images", data.at("images").get<int>()},
            {"classes", data.at("classes").get<int>()},
            {"written", std::chrono::floor<std::chrono::seconds>(written).count()},
            {"seconds", timings(result)}};
  if (result.contains("describe"))
    line["accuracy"] = estimate_of(result["describe"].at("evaluation").at("accuracy"));
  if (result.contains("subclasses")) add_subclasses(line, result["subclasses"]);
  if (result.contains("bridge")) add_bridge(line, result["bridge"]);
  if (result.contains("compare")) add_comparison(line, result["compare"]);
  return line;
}

}  // namespace

FoundRuns find_runs(const Path& root) {
  FoundRuns found;
  std::deque<std::pair<Path, int>> waiting{{root, 0}};
  for (int visited = 0; !waiting.empty() && visited < most_folders; ++visited) {
    const auto [folder, depth] = std::move(waiting.front());
    waiting.pop_front();
    if (looks_like_run(folder)) found.folders[valid_utf8(folder.lexically_relative(root).string())] = folder;
    if (depth == deepest) continue;
    for (Path& inner : folders_in(folder)) waiting.emplace_back(std::move(inner), depth + 1);
  }
  found.is_complete = waiting.empty();
  return found;
}

Json listed_run(const std::string& name, const Path& folder) {
  Json line{{"name", name}};
  try {
    line.update(summary(folder));
  } catch (const Json::exception& failure) {
    line["problem"] = fmt::format("{} is damaged: {}", (folder / "result.json").string(), failure.what());
  } catch (const std::runtime_error& failure) {
    line["problem"] = failure.what();
  }
  return line;
}

}  // namespace fieldmark
