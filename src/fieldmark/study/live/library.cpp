#include "fieldmark/study/live/library.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <optional>

#include "fieldmark/report/report.hpp"
#include "fieldmark/store/decisions.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"
#include "fieldmark/study/live/list.hpp"
#include "fieldmark/study/live/phrase.hpp"
#include "fieldmark/study/outputs.hpp"
#include "fieldmark/study/predict.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t runs_kept = 3;  // Each may hold its vectors.

struct OpenRun {
  OpenRun(const Path& folder, const LibraryOptions& options, const Progress& progress)
      : stamp(run_stamp(folder)),
        stored(folder, options.data),
        pictures(stored),
        clusters(stored, progress) {}

  std::string stamp;
  StoredRun stored;
  PictureFinder pictures;
  Reclusterer clusters;

  // These two are made and used while the encoder is held.
  std::optional<ClassifierFile> classifier;
  std::optional<PhraseTrials> phrases;
};

/// The run's files that are shown as they are, by name.
std::map<std::string, Path> text_files(const Path& folder) {
  std::map<std::string, Path> files;
  for (const Path& file : own_files(folder)) {
    if (file.parent_path() == folder && (file.extension() == ".json" || file.extension() == ".csv"))
      files[file.filename()] = file;
  }
  return files;
}

std::string_view pictures_state(PictureFinder& pictures) {
  if (!pictures.names_files()) return "none";
  return pictures.has_lost_data() ? "lost" : "found";
}

Json classified_json(const ClassifiedImage& image) {
  Json reasons = Json::array();
  for (const Reason& reason : image.reasons)
    reasons.push_back(
        {{"text", reason.text}, {"present", reason.present}, {"contribution", figure(reason.contribution)}});
  return {{"label", image.label},
          {"probability", figure(image.prediction.probability)},
          {"runner_up", image.runner_up},
          {"runner_up_probability", figure(image.prediction.runner_up_probability)},
          {"lead", figure(image.prediction.lead)},
          {"unlike_every_class", image.unlike_every_class},
          {"reasons", reasons}};
}

}  // namespace

struct RunLibrary::State {
  Path root;
  LibraryOptions options;
  Progress progress;

  std::mutex opening;
  FoundRuns found;
  std::list<std::shared_ptr<OpenRun>> runs;  ///< The last used first.

  std::mutex encoding;
  std::optional<Embedder> embedder;
  EncoderIdentity opened_for;  ///< As a run recorded it: a stored encoder may stand in for an object.

  /// Only a name that the search for runs has given becomes a path.
  Path folder_of(const std::string& name) {
    const std::scoped_lock lock(opening);
    if (!found.folders.contains(name)) found = find_runs(root);
    const auto entry = found.folders.find(name);
    if (entry == found.folders.end() || !is_directory(entry->second) ||
        real_path(entry->second) != entry->second)
      throw NotFound("there is no run named \"{}\" in {}", name, root.string());
    return entry->second;
  }

  std::shared_ptr<OpenRun> run(const std::string& name) {
    const Path folder = folder_of(name);
    const std::string stamp = run_stamp(folder);
    const std::scoped_lock lock(opening);
    const auto is_it = [&](const auto& open) { return open->stored.folder == folder; };
    const auto kept = std::ranges::find_if(runs, is_it);
    auto open = kept != runs.end() && (*kept)->stamp == stamp
                    ? *kept
                    : std::make_shared<OpenRun>(folder, options, progress);
    runs.remove_if(is_it);
    runs.push_front(open);
    if (runs.size() > runs_kept) runs.pop_back();
    return open;
  }

  /// Calls `job` with the run's classifier, prompts embedded, and its encoder. One encoder is kept open.
  Json with_encoder(OpenRun& open, const auto& job) {
    const std::scoped_lock lock(encoding);
    ClassifierFile file = open.classifier ? *open.classifier : read_classifier(open.stored.folder);
    if (!embedder || opened_for.digest != file.encoder.digest ||
        opened_for.precision != file.encoder.precision) {
      embedder.reset();
      embedder.emplace(open_same_encoder(file.encoder, {.encoder = options.encoder}, progress));
      opened_for = file.encoder;
    }
    if (!open.classifier) {
      embed_prompts(file.classes, *embedder);
      open.classifier = std::move(file);
    }
    return job(*open.classifier, *embedder);
  }
};

RunLibrary::RunLibrary(const Path& folder, LibraryOptions options, Progress progress)
    : state_(std::make_unique<State>()) {
  if (!is_directory(folder))
    throw Error("{} is not a folder; give a run, or a folder of runs", folder.string());
  for (const auto& place : options.data) {
    if (!exists(Path(place))) throw Error("--data names {}, which does not exist", place);
  }
  state_->root = real_path(folder);
  state_->options = std::move(options);
  state_->progress = std::move(progress);
}

RunLibrary::~RunLibrary() = default;

Json RunLibrary::list() {
  const FoundRuns found = find_runs(state_->root);
  Json runs = Json::array();
  for (const auto& [name, folder] : found.folders) runs.push_back(listed_run(name, folder));
  return {{"folder", state_->root.filename()}, {"complete", found.is_complete}, {"runs", std::move(runs)}};
}

Json RunLibrary::open(const std::string& run) {
  const auto open = state_->run(run);
  const Path& folder = open->stored.folder;
  const RunReading reading(folder);
  // The revision is taken first, so that a change in between refuses the next save.
  Json json{{"revision", decisions_revision(folder)},
            {"pictures", pictures_state(open->pictures)},
            {"files", Json::array()}};
  for (const auto& [name, file] : text_files(folder))
    json["files"].push_back({{"name", name}, {"bytes", file_size(file)}});
  json["report"] = report_data(folder);
  return json;
}

std::string RunLibrary::file(const std::string& run, const std::string& name) {
  const Path folder = state_->folder_of(run);
  const RunReading reading(folder);
  const auto files = text_files(folder);
  if (!files.contains(name)) throw NotFound("this run has no file named \"{}\" to show", name);
  return read_file(files.at(name));
}

std::string RunLibrary::report(const std::string& run) {
  return render_report(state_->run(run)->stored.folder);
}

std::string RunLibrary::image(const std::string& run, const std::string& hash, int side) {
  return state_->run(run)->pictures.jpeg(hash, side);
}

std::string RunLibrary::save(const std::string& run, const Json& decisions, const std::string& revision) {
  const Path folder = state_->run(run)->stored.folder;
  return save_decisions(folder, decisions, revision);
}

Json RunLibrary::recluster(const std::string& run, const ClusterRequest& request) {
  return state_->run(run)->clusters.summary(request);
}

std::string RunLibrary::recluster_as_csv(const std::string& run, const ClusterRequest& request) {
  return state_->run(run)->clusters.table(request);
}

Json RunLibrary::try_phrase(const std::string& run, const TypedPhrase& phrase) {
  const auto open = state_->run(run);
  return state_->with_encoder(*open, [&](const ClassifierFile& file, Embedder& embedder) {
    if (!open->phrases) open->phrases.emplace(open->stored, open->pictures, file.classes, embedder);
    return open->phrases->attempt(phrase, embedder);
  });
}

Json RunLibrary::classify_picture(const std::string& run, const std::string& bytes) {
  constexpr int preview_side = 480;
  const std::string preview = make_thumbnail(bytes, preview_side);
  Json json = state_->with_encoder(*state_->run(run), [&](const ClassifierFile& file, Embedder& embedder) {
    const Matrix vector = embedder.embed_pictures(std::span(&bytes, 1));
    if (file.appearance.centres.cols() != vector.cols())
      throw Error("classifier.json does not fit its encoder");
    Json answer = classified_json(classify_vectors(file, vector).front());
    answer["notes"] = file.truth_rules ? Json::array() : Json::array({untested_phrases_note});
    return answer;
  });
  json["preview"] = to_base64(preview);
  return json;
}

}  // namespace fieldmark
