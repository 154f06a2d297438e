#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/base/staging.hpp"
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

/// While this lasts no update is committed, so the files that are read belong together. A commit that was cut
/// short is finished first. Whoever holds one must not commit to that run: it would wait for itself.
class RunReading {
 public:
  explicit RunReading(const Path& folder);

 private:
  std::optional<Descriptor> lock_;
};

/// Changes to a run, which take effect together or not at all, whatever stops the job. One update at a time:
/// a second waits for the first.
class RunUpdate {
 public:
  /// Makes the folder an empty run if it is not one yet.
  explicit RunUpdate(const Path& folder);

  /// Where to write the new version of the run's file or folder `name`.
  Path stage(const std::string& name) { return staging_.stage(name); }

  /// Has `commit` delete the run's file `name`, if there is one.
  void discard(const std::string& name) { staging_.discard(name); }

  void commit();

 private:
  Path folder_;
  Staging staging_;
};

}  // namespace fieldmark
