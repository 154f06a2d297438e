#include "fieldmark/encoder/catalogue.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/hash.hpp"
#include "fieldmark/encoder/clip.hpp"
#include "fieldmark/encoder/clip_config.hpp"
#include "fieldmark/encoder/siglip.hpp"
#include "fieldmark/encoder/siglip_config.hpp"
#include "fieldmark/encoder/token_tower.hpp"
#include "fieldmark/runtime/network.hpp"

namespace fieldmark {
namespace {

constexpr std::string_view openai_name = "openai/clip-vit-base-patch32";

struct Placement {
  Precision precision;
  std::string device;
};

/// Gives a folder that holds at least these files of a model, and downloads them if need be.
using Locator = std::function<Path(const std::vector<std::string>& names)>;

class StoredEncoder : public Encoder {
 public:
  StoredEncoder(EncoderIdentity identity, EncoderFiles files, Locator locate, std::string device)
      : identity_(std::move(identity)),
        files_(std::move(files)),
        locate_(std::move(locate)),
        device_(std::move(device)) {
    // CLIP's tokens are not merged, so it shares the vectors of `fast`, and its runs say so.
    if (!is_siglip() && identity_.precision == Precision::faster) identity_.precision = Precision::fast;
  }

  [[nodiscard]] EncoderIdentity identity() const override { return identity_; }

  [[nodiscard]] std::unique_ptr<ImageTower> load_image_tower() const override {
    if (identity_.precision == Precision::faster)
      return load_merging_siglip_tower(folder(), arithmetic(), device_);
    return is_siglip() ? load_siglip_image_tower(folder(), arithmetic(), device_)
                       : load_clip_image_tower(folder(), files_, arithmetic(), device_);
  }

  [[nodiscard]] std::unique_ptr<TextTower> load_text_tower() const override {
    return compile_text_tower(text_model(), arithmetic(), device_);
  }

  [[nodiscard]] std::optional<Framing> crop() const override {
    return is_siglip()
               ? std::nullopt
               : read_clip_config(locate_({files_.config, files_.preprocessing}), files_).patches.crop;
  }

  [[nodiscard]] std::shared_ptr<TokenTower> load_token_tower(int words) const override {
    return compile_token_tower(text_model(), words);
  }

 private:
  [[nodiscard]] bool is_siglip() const { return files_.family == EncoderFamily::siglip; }
  [[nodiscard]] Path folder() const { return locate_(files_.all()); }

  [[nodiscard]] TextModel text_model() const {
    return is_siglip() ? read_siglip_text_model(folder()) : read_clip_text_model(folder(), files_);
  }

  [[nodiscard]] Arithmetic arithmetic() const {
    if (identity_.precision == Precision::exact) return Arithmetic::float32;
    return device_ == "CPU" ? fastest_arithmetic() : Arithmetic::int8;  // Our kernel is for the CPU alone.
  }

  EncoderIdentity identity_;
  EncoderFiles files_;
  Locator locate_;
  std::string device_;
};

/// Hashing a model takes a second, so the hash of a large file is kept for as long as the file is untouched.
std::string remembered_hash(const Path& file, Cache& cache) {
  constexpr off_t large = 50'000'000;
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || status.st_size < large) return sha256_of_file(file);
  const std::string key =
      sha256(fmt::format("file {} {} {} {} {}", file.string(), status.st_ino, status.st_size, status.st_ctime,
                         last_write_time(file).time_since_epoch().count()));
  if (auto known = cache.find(key)) return *known;
  std::string hash = sha256_of_file(file);
  cache.store({{key, hash}});
  return hash;
}

PinnedFile in_lfs(const char* name, std::int64_t size, const char* hash) { return {name, size, hash, hash}; }

EncoderFiles files_of(const PinnedModel& model, const std::string& name) {
  std::set<std::string> names;
  for (const auto& file : model.files) names.insert(file.name);
  return choose_encoder_files(names, name, true);
}

PinnedModel only(PinnedModel model, const std::vector<std::string>& names) {
  std::erase_if(model.files,
                [&](const PinnedFile& file) { return std::ranges::count(names, file.name) == 0; });
  return model;
}

/// The model's files are listed in the order of the digest, which is thus that of a copy in a folder.
std::unique_ptr<Encoder> open_pinned(const PinnedModel& model, const Placement& placement,
                                     const Progress& progress) {
  std::string hashes;
  for (const auto& file : model.files) hashes += file.sha256;
  return std::make_unique<StoredEncoder>(
      EncoderIdentity{model.repository, sha256(hashes), placement.precision},
      files_of(model, model.repository),
      [model, progress](const auto& names) { return fetch_model(only(model, names), progress); },
      placement.device);
}

std::unique_ptr<Encoder> open_folder(const std::string& name, const Path& folder, const Placement& placement,
                                     Cache& cache) {
  const EncoderFiles files = choose_encoder_files(file_names(folder), folder.string(), false);
  std::string hashes;
  for (const auto& file : files.all()) hashes += remembered_hash(folder / file, cache);
  return std::make_unique<StoredEncoder>(
      EncoderIdentity{name, sha256(hashes), placement.precision}, files,
      [folder](const auto& /*names*/) { return Path(folder); }, placement.device);
}

/// Another program may have fetched the weights without the preprocessing, which only the hub can tell.
bool is_whole(const Path& snapshot) {
  const auto names = file_names(snapshot);
  if (!has_encoder_files(names)) return false;
  const EncoderFiles files = choose_encoder_files(names, snapshot.string(), false);
  return files.family != EncoderFamily::transformers_clip || !files.preprocessing.empty() || hub_is_offline();
}

/// A model that is in the hub cache stays as it is, so that it needs no network and its vectors stay valid.
Path hub_folder(const HubName& hub, const std::string& name, const Progress& progress) {
  if (const auto snapshot = cached_snapshot(hub); snapshot && is_whole(*snapshot)) return *snapshot;
  PinnedModel listed;
  try {
    listed = list_model(hub);
  } catch (const Error& failure) {
    throw Error("the encoder {} is neither a folder nor a known model: {}", name, failure.what());
  }
  const EncoderFiles files = files_of(listed, name);
  // The settings come first, so that a model of another kind is refused before its weights are fetched.
  const Path folder = fetch_model(only(listed, {files.config, files.preprocessing}), {});
  if (files.family == EncoderFamily::siglip) {
    read_siglip_config(folder / files.config);
  } else {
    read_clip_config(folder, files);
  }
  Path snapshot = fetch_model(only(listed, files.all()), progress);
  remember_revision(hub, listed.commit);
  return snapshot;
}

}  // namespace

PinnedModel default_model() {
  return {.repository = default_encoder,
          .commit = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
          .files = {{"config.json", 432, "cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688",
                     "54bbd19bf5ee8f3dad513be4042dfa5dd9d85f15"},
                    in_lfs("spiece.model", 798'330,
                           "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"),
                    in_lfs("model.safetensors", 812'672'320,
                           "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8")}};
}

PinnedModel paper_model() {
  return {
      .repository = "timm/vit_base_patch32_clip_224.openai",
      .commit = "a6f597a30f7b82c51704746581f9a4e41421e878",
      .files = {
          {"open_clip_config.json", 556, "409bfb6524e7a5b4134af37a641ed43eb4cc5cb5cd424fdd31dfd6ae9348bb91",
           "918db85e1d3afd8c187606fdfee885ab9dce5e08"},
          {"vocab.json", 862'328, "5047b556ce86ccaf6aa22b3ffccfc52d391ea4accdab9c2f2407da5b742d4363",
           "182766ce89b439768edadda342519f33802f5364"},
          {"merges.txt", 524'619, "9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a",
           "76e821f1b6f0a9709293c3b6b51ed90980b3166b"},
          in_lfs("open_clip_model.safetensors", 605'143'284,
                 "e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31")}};
}

std::unique_ptr<Encoder> open_encoder(const std::string& name, Precision precision, Cache& cache,
                                      const Progress& progress, const std::string& device) {
  if (name.starts_with(object_prefix)) {
    throw Error(
        "the encoder was the Python object {}, which is not stored. Give that object as encoder= in Python, "
        "or, if it is a SigLIP or CLIP model that fieldmark reads itself, name the model with --encoder",
        name.substr(object_prefix.size()));
  }
  const Placement placement{precision, usable_device(device, precision == Precision::exact)};
  if (name == default_encoder) return open_pinned(default_model(), placement, progress);
  if (std::error_code unusable; is_directory(Path(name), unusable)) {
    const Path folder = canonical(Path(name));
    return open_folder(folder.string(), folder, placement, cache);
  }
  if (const PinnedModel paper = paper_model(); name == paper.repository || name == openai_name) {
    if (name == openai_name)
      progress.note(fmt::format("{} is read from {}, which has it as safetensors.", name, paper.repository));
    return open_pinned(paper, placement, progress);
  }
  if (std::error_code unusable; is_regular_file(Path(name), unusable))
    throw Error("the encoder {} is a file; give the folder that holds the model's config and weights", name);
  const std::optional<HubName> hub = parse_hub_name(name);
  if (!hub) {
    throw Error(
        "the encoder {} is neither a folder nor a known model. Use a hub name such as {}, or a folder with a "
        "SigLIP or CLIP model",
        name, default_encoder);
  }
  return open_folder(name, hub_folder(*hub, name, progress), placement, cache);
}

}  // namespace fieldmark
