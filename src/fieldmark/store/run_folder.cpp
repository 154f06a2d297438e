#include "fieldmark/store/run_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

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

/// Whether a commit whose lock can be taken is sure to be a dead job's, and may be finished.
bool can_lock(const Path& file) {
  try {
    static_cast<void>(Descriptor(file, Descriptor::Use::write).try_lock());
    return true;
  } catch (const std::filesystem::filesystem_error&) {
    return false;
  }
}

void await_commit(const Path& result) {
  constexpr int patience_ms = 5000;
  for (int waited = 0; Staging::is_committing(result); waited += 10) {
    if (waited >= patience_ms) {
      throw Error(
          "it cannot be locked or written here. If no job is saving it, delete the hidden .partial "
          "folder in it, and run the job again");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// Not even a hidden file is made in a folder that is refused.
Path checked_result_file(const Path& folder) {
  check_run_folder(folder);
  return folder / "result.json";
}

}  // namespace

void check_run_folder(const Path& folder) {
  const auto is_ours = [&] {
    if (is_run(folder) || is_empty_but_for_decisions(folder)) return true;
    return is_run(folder);  // Another job may just have made the empty folder one.
  };
  if (exists(folder) && !(is_directory(folder) && is_ours())) {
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
    if (const Path opened = folder / "."; access(opened.c_str(), R_OK) == 0)
      lock_.emplace(opened, Descriptor::Use::read).lock(Descriptor::Lock::shared);
    if (!Staging::is_committing(result)) return;
    lock_.reset();
    try {
      can_lock(result) ? static_cast<void>(Staging(result)) : await_commit(result);
    } catch (const Error& failure) {
      throw Error("{} is partly saved, and that cannot be finished: {}", folder.string(), failure.what());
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
