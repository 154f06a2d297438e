#include "fieldmark/store/run_folder.hpp"

#include <dirent.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "fieldmark/store/format.hpp"
#include "fieldmark/store/writable.hpp"

namespace fieldmark {
namespace {

bool is_run(const Path& folder) {
  if (!is_regular_file(folder / "result.json")) return false;
  const Json json = Json::parse(read_file(folder / "result.json"), nullptr, false);
  return json.is_object() && json.contains("fieldmark");
}

bool is_empty_but_for_decisions(const Path& folder) {
  return std::ranges::all_of(std::filesystem::directory_iterator(folder), [](const auto& entry) {
    const std::string name = entry.path().filename();
    return name.starts_with('.') || name == "decisions.json";
  });
}

/// Waits until no other process holds the folder. Some network disks have no locks, and are used without.
std::shared_ptr<void> lock(const Path& folder) {
  std::error_code failure;
  create_directories(folder, failure);
  DIR* opened = failure ? nullptr : opendir(folder.c_str());
  if (opened == nullptr) {
    throw Error("cannot write {}: {}", folder.string(),
                failure ? failure.message() : std::generic_category().message(errno));
  }
  flock(dirfd(opened), LOCK_EX);
  return {opened, closedir};
}

}  // namespace

void check_run_folder(const Path& folder) {
  if (exists(folder) && !(is_directory(folder) && (is_run(folder) || is_empty_but_for_decisions(folder)))) {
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

RunUpdate::RunUpdate(const Path& folder)
    : folder_(folder), staging_(folder / ".fieldmark-staging"), lock_(lock(folder)) {
  check_run_folder(folder);
  remove_all(staging_);  // Left by a job that was killed.
  if (!is_run(folder)) {
    write_file(folder / "result.json",
               to_text(Json{{"format", format_version}, {"fieldmark", FIELDMARK_VERSION}}));
  }
}

RunUpdate::~RunUpdate() {
  std::error_code ignored;
  remove_all(staging_, ignored);
}

Path RunUpdate::stage(const std::string& name) { return staging_ / names_.emplace_back(name); }

void RunUpdate::discard(const std::string& name) { discarded_.push_back(name); }

void RunUpdate::commit() {
  for (const auto& name : names_) {
    create_directories((folder_ / name).parent_path());
    rename(staging_ / name, folder_ / name);
  }
  for (const auto& name : discarded_) remove(folder_ / name);
  names_.clear();
  discarded_.clear();
}

}  // namespace fieldmark
