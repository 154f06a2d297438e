#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/store/thumbnails.hpp"

namespace fieldmark {

/// The views that a run may hold, as views/NAME.npy and views/NAME.rows.csv.
inline constexpr std::array stored_views{"embedding", "pixels", "columns", "activations", "explanations"};

/// Refuses a folder that holds anything but a run, so that `-o` cannot write over other work.
void check_run_folder(const Path& folder);

/// The files that fieldmark keeps in a run, whether or not they exist yet, and `folder` itself.
std::vector<Path> run_files(const Path& folder);

/// A run's result.json. Throws where there is none.
Json read_result(const Path& folder);

/// The same, for a run that at least one job has finished.
Json read_finished_result(const Path& folder);

// These two are empty where the run has none yet.
Table read_image_table(const Path& folder);
Thumbnails read_thumbnails(const Path& folder);

std::string to_text(const Thumbnails& thumbnails);

/// Changes to a run. Files are written aside and moved in together, so a failure or a full disk leaves the
/// earlier run as it was. One update at a time: a second waits for the first.
class RunUpdate {
 public:
  /// Makes the folder an empty run if it is not one yet.
  explicit RunUpdate(const Path& folder);
  RunUpdate(const RunUpdate&) = delete;
  RunUpdate& operator=(const RunUpdate&) = delete;
  ~RunUpdate();

  /// Where to write the new version of the run's file `name`.
  Path stage(const std::string& name);

  /// Has `commit` delete the run's file `name`, if there is one.
  void discard(const std::string& name);

  void commit();

 private:
  Path folder_;
  Path staging_;
  std::shared_ptr<void> lock_;
  std::vector<std::string> names_;
  std::vector<std::string> discarded_;
};

}  // namespace fieldmark
