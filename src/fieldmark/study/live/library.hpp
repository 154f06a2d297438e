#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/study/live/clusters.hpp"
#include "fieldmark/study/live/slots.hpp"

namespace fieldmark {

struct LibraryOptions {
  std::vector<std::string> data;
  std::string encoder;

  static void fields(auto& self, auto&& visit) {
    visit("data", self.data, "Where a run's DATA or --features are now, if they have moved; may be repeated");
    visit("encoder", self.encoder, "Where the runs' encoder is now, if it has moved");
  }
};

/// The runs below a folder, and all that the web app does with them. A run is named as in the list, and is
/// read again when its files change. JSON is typed in web/src/live/api.ts. Calls may come from any thread.
class RunLibrary {
 public:
  RunLibrary(const Path& folder, LibraryOptions options, Progress progress);
  RunLibrary(const RunLibrary&) = delete;
  RunLibrary& operator=(const RunLibrary&) = delete;
  ~RunLibrary();

  Json list();

  /// The viewer's data, with the run's files and the revision of its decisions.
  Json open(const std::string& run);

  /// One of the run's JSON or CSV files, as it is stored.
  std::string file(const std::string& run, const std::string& name);

  /// The offline report, made afresh: the stored one could hold anyone's script.
  std::string report(const std::string& run);

  /// A JPEG file.
  std::string image(const std::string& run, const std::string& hash, int side);

  /// Gives the new revision.
  std::string save(const std::string& run, const Json& decisions, const std::string& revision);

  Json recluster(const std::string& run, const ClusterRequest& request);
  std::string recluster_as_csv(const std::string& run, const ClusterRequest& request);

  Json try_phrase(const std::string& run, const TypedPhrase& phrase);

  /// The class of an image file, and why.
  Json classify_picture(const std::string& run, const std::string& bytes);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace fieldmark
