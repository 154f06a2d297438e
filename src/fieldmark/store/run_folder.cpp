#include "fieldmark/store/run_folder.hpp"

#include <algorithm>

#include "fieldmark/store/format.hpp"
#include "fieldmark/store/writable.hpp"

namespace fieldmark {
namespace {

bool is_run(const Path& folder) {
  if (!is_regular_file(folder / "result.json")) return false;
  try {
    return read_json(folder / "result.json", [](const Json& json) { return json.contains("fieldmark"); });
  } catch (const ReadError&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

bool is_empty_but_for_decisions(const Path& folder) {
  return std::ranges::all_of(std::filesystem::directory_iterator(folder), [](const auto& entry) {
    const std::string name = entry.path().filename();
    return name.starts_with('.') || name == "decisions.json";
  });
}

/// Not even a hidden file is made in a folder that is refused.
Path checked_result_file(const Path& folder) {
  check_run_folder(folder);
  return folder / "result.json";
}

}  // namespace

void check_run_folder(const Path& folder) {
  // In this order, since another job may be making the empty folder a run.
  if (exists(folder) && !(is_directory(folder) && (is_empty_but_for_decisions(folder) || is_run(folder)))) {
    throw Error("{} exists and is not a fieldmark run; choose a new or empty folder", folder.string());
  }
  if (is_run(folder)) read_result(folder);
  check_writable(folder, folder);
}

std::vector<Path> run_files(const Path& folder) {
  std::vector<Path> files{folder};
  for (const char* name : {"result.json", "images.csv", "classifier.json", "decisions.json", "report.html",
                           "thumbnails.json", "marks.npy", "checkpoint.json", "bridge.json", "pairs.csv"}) {
    files.push_back(folder / name);
  }
  for (const std::string view : stored_views) {
    for (const char* ending : {".npy", ".rows.csv"}) files.push_back(folder / "views" / (view + ending));
  }
  return files;
}

Json read_result(const Path& folder) {
  const RunReading reading(folder);
  const Path file = folder / "result.json";
  if (!exists(file)) throw Error("{} is not a fieldmark run: it has no result.json", folder.string());
  return read_json(file, [&](Json json) {
    check_format(json, file);
    return json;
  });
}

Json read_finished_result(const Path& folder) {
  Json result = read_result(folder);
  if (!result.contains("data")) throw Error("no job has finished in {}; run it again", folder.string());
  return result;
}

Table read_image_table(const Path& folder) {
  return exists(folder / "images.csv") ? read_table(folder / "images.csv") : Table();
}

Thumbnails read_thumbnails(const Path& folder) {
  const Path file = folder / "thumbnails.json";
  if (!exists(file)) return {};
  return read_json(file, [&](const Json& json) {
    check_format(json, file);
    return json.at("thumbnails").get<Thumbnails>();
  });
}

std::string to_text(const Thumbnails& thumbnails) {
  return to_text(Json{{"format", format_version}, {"thumbnails", thumbnails}}, 0) + "\n";
}

RunReading::RunReading(const Path& folder) {
  const Path result = folder / "result.json";
  if (std::error_code absent; !exists(result, absent)) return;
  while (true) {
    lock_.emplace(folder / ".", Descriptor::Use::read).lock(Descriptor::Lock::shared);
    if (!Staging::is_committing(result)) return;
    lock_.reset();
    try {
      const Staging finished(result);
    } catch (const Error& failure) {
      throw Error("a job was stopped while it saved {}, and that cannot be finished: {}", folder.string(),
                  failure.what());
    }
  }
}

RunUpdate::RunUpdate(const Path& folder) : folder_(folder), staging_(checked_result_file(folder)) {
  remove_all(folder / ".fieldmark-staging");  // What a killed job of an earlier release left.
  if (is_run(folder)) return;
  write_file(staging_.stage(), to_text(Json{{"format", format_version}, {"fieldmark", FIELDMARK_VERSION}}));
  staging_.commit();
}

void RunUpdate::commit() {
  const Descriptor readers(folder_, Descriptor::Use::read);
  readers.lock(Descriptor::Lock::exclusive);
  staging_.commit();
}

}  // namespace fieldmark
