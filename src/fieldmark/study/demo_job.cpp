#include <set>

#include "fieldmark/demo/drawn_set.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/inputs/sample.hpp"
#include "fieldmark/study/jobs.hpp"
#include "fieldmark/study/outputs.hpp"

namespace fieldmark {
namespace {

/// The files that an earlier demo wrote into `creatures`.
std::set<Path> drawn_files(const Path& creatures) {
  const Path truth = creatures / "truth.json";
  if (!exists(truth)) return {};
  return read_json(truth, [&](const Json& json) {
    std::set<Path> files{truth};
    for (const Json& image : json.at("images")) files.insert(creatures / image.at("path").get<std::string>());
    return files;
  });
}

/// A demo replaces only an earlier demo.
void check_demo_folder(const Path& folder, const Path& creatures) {
  check_run_folder(folder);
  if (exists(folder / "result.json")) {
    const Json result = read_result(folder);
    if (result.contains("data") &&
        real_path(folder / result["data"].at("source").get<std::string>()) != real_path(creatures))
      throw Error("{} holds a run on other data, which the demo would replace; choose a new folder",
                  folder.string());
  }
  if (!exists(creatures)) return;
  const std::set<Path> drawn = drawn_files(creatures);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(creatures)) {
    if (!entry.is_directory() && !drawn.contains(entry.path()))
      throw Error("{} is not one of the demo's drawings, and would be lost; choose a new folder",
                  entry.path().string());
  }
}

}  // namespace

Json demo(const DemoRequest& request, const Progress& progress) {
  const DemoOptions& options = request.options;
  const DrawnSetOptions drawn{.seed = request.data_options.seed,
                              .classes = options.classes,
                              .per_class = options.per_class,
                              .tied_backdrop = !options.fair_backdrops};
  drawn.check();
  request.data_options.check();
  const Path creatures = request.folder / "creatures";
  check_demo_folder(request.folder, creatures);
  open_embedder(request.data_options, progress);  // Refuses a wrong --encoder before anything is replaced.
  {
    RunUpdate update(request.folder);
    draw_set(drawn, update.stage("creatures"), progress);
    update.commit();
  }
  return run({.data = {creatures}, .folder = request.folder, .data_options = request.data_options}, progress);
}

}  // namespace fieldmark
