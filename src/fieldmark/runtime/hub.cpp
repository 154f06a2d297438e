#include "fieldmark/runtime/hub.hpp"

#include <thread>

#include "fieldmark/base/descriptor.hpp"
#include "fieldmark/base/error.hpp"
#include "fieldmark/base/hash.hpp"
#include "fieldmark/runtime/hub_settings.hpp"

namespace fieldmark {
namespace {

RemoteFile remote_file(const PinnedModel& model, const PinnedFile& file) {
  return hub_address(fmt::format("{}/resolve/{}/{}", model.repository, model.commit, file.name), file.size);
}

/// 0 for a missing file.
std::int64_t size_on_disk(const Path& file) {
  std::error_code missing;
  const auto size = file_size(file, missing);
  return missing ? 0 : static_cast<std::int64_t>(size);
}

/// Where one file lives in the cache.
struct CacheEntry {
  PinnedFile file;
  Path link;
  Path blob;
  Path partial;
  Path lock;

  // Only verified files get these names, so the size is enough, and start-up hashes nothing.
  [[nodiscard]] bool is_linked() const { return exists(link) && size_on_disk(link) == file.size; }
  [[nodiscard]] bool is_stored() const { return exists(blob) && size_on_disk(blob) == file.size; }
};

/// Brings the missing files of one model into the cache.
class ModelFetch {
 public:
  ModelFetch(const PinnedModel& model, const Progress& progress)
      : model_(&model), progress_(&progress), name_(hub_cache_name(model.repository)) {}

  Path run() {
    std::vector<CacheEntry> missing;
    for (const auto& file : model_->files) {
      if (auto entry = locate(file); !entry.is_linked()) missing.push_back(std::move(entry));
    }
    announce(missing);
    for (const auto& entry : missing) add(entry);
    if (total_ > 0) report(total_);  // Another process may have brought the last bytes.
    return snapshot();
  }

 private:
  [[nodiscard]] Path snapshot() const { return cache_ / name_ / "snapshots" / model_->commit; }

  [[nodiscard]] CacheEntry locate(const PinnedFile& file) const {
    return {.file = file,
            .link = snapshot() / file.name,
            .blob = cache_ / name_ / "blobs" / file.blob,
            .partial = cache_ / name_ / "blobs" / (file.blob + ".incomplete"),
            .lock = cache_ / ".locks" / name_ / (file.blob + ".lock")};
  }

  void announce(const std::vector<CacheEntry>& missing) {
    for (const auto& entry : missing) {
      if (entry.is_stored()) continue;
      if (hub_is_offline()) {
        throw Error("{} is missing or incomplete, and HF_HUB_OFFLINE forbids downloading it",
                    entry.link.string());
      }
      total_ += entry.file.size;
    }
    if (total_ == 0) return;
    const std::int64_t megabytes = (total_ + 999'999) / 1'000'000;
    progress_->note(fmt::format("Downloading {} ({} MB) to {}. This is needed once, and resumes if stopped.",
                                model_->repository, megabytes, cache_.string()));
  }

  void add(const CacheEntry& entry) {
    const std::int64_t awaited = entry.is_stored() ? 0 : entry.file.size;
    for (const Path& file : {entry.lock, entry.blob, entry.link}) create_directories(file.parent_path());
    const Descriptor lock(entry.lock, Descriptor::Use::write);  // huggingface_hub takes the same one.
    wait_for(lock, entry);
    if (!entry.is_linked()) {
      if (!entry.is_stored()) store(entry);
      remove(entry.link);
      create_symlink(entry.blob.lexically_relative(entry.link.parent_path()), entry.link);
    }
    done_ += awaited;
  }

  // Polls, so that the other process's progress shows and a callback can stop the wait.
  void wait_for(const Descriptor& lock, const CacheEntry& entry) const {
    if (lock.try_lock()) return;
    progress_->note(fmt::format("Waiting for another process that is downloading {}.", entry.file.name));
    while (!lock.try_lock()) {
      report(size_on_disk(entry.partial));
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  void store(const CacheEntry& entry) const {
    if (entry.file.sha256.empty()) remove(entry.partial);  // Nothing would show that it is damaged.
    const bool resumed = size_on_disk(entry.partial) > 0;
    if (complete(entry)) return;
    if (resumed) {
      progress_->note(fmt::format("The earlier part of {} was damaged; starting it again.", entry.file.name));
      if (complete(entry)) return;
    }
    throw Error("cannot download {}: what arrived does not have the pinned SHA-256 {}",
                remote_file(*model_, entry.file).url, entry.file.sha256);
  }

  /// Finishes the partial file, which then becomes the blob if its hash is right, and is deleted if not.
  [[nodiscard]] bool complete(const CacheEntry& entry) const {
    download(remote_file(*model_, entry.file), entry.partial, [&](std::int64_t bytes) { report(bytes); });
    if (!entry.file.sha256.empty() && sha256_of_file(entry.partial) != entry.file.sha256) {
      remove(entry.partial);
      return false;
    }
    // A power cut must not leave a blob of the right size and wrong bytes.
    Descriptor(entry.partial, Descriptor::Use::read).sync();
    rename(entry.partial, entry.blob);
    return true;
  }

  void report(std::int64_t bytes) const {
    progress_->step({"Downloading the model", std::min(done_ + bytes, total_), total_, Step::Unit::bytes});
  }

  const PinnedModel* model_;
  const Progress* progress_;
  Path cache_ = hub_cache_folder();
  std::string name_;
  std::int64_t done_ = 0;
  std::int64_t total_ = 0;
};

}  // namespace

Path fetch_model(const PinnedModel& model, const Progress& progress) {
  try {
    return ModelFetch(model, progress).run();
  } catch (const std::filesystem::filesystem_error& failure) {
    throw Error("cannot use {}: {}. HF_HUB_CACHE chooses another folder for models",
                (failure.path2().empty() ? failure.path1() : failure.path2()).string(),
                failure.code().message());
  }
}

}  // namespace fieldmark
