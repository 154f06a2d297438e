#include "fieldmark/encoder/catalogue.hpp"

#include <sys/stat.h>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/hash.hpp"
#include "fieldmark/encoder/siglip.hpp"

namespace fieldmark {
namespace {

class SiglipEncoder : public Encoder {
 public:
  SiglipEncoder(EncoderIdentity identity, std::function<Path()> locate)
      : identity_(std::move(identity)), locate_(std::move(locate)) {}

  [[nodiscard]] EncoderIdentity identity() const override { return identity_; }

  [[nodiscard]] std::unique_ptr<ImageTower> load_image_tower() const override {
    return load_siglip_image_tower(locate_(), arithmetic());
  }

  [[nodiscard]] std::unique_ptr<TextTower> load_text_tower() const override {
    return load_siglip_text_tower(locate_(), arithmetic());
  }

 private:
  [[nodiscard]] Arithmetic arithmetic() const {
    return identity_.precision == Precision::fast ? fastest_arithmetic() : Arithmetic::float32;
  }

  EncoderIdentity identity_;
  std::function<Path()> locate_;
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

}  // namespace

PinnedModel default_model() {
  const auto in_lfs = [](const char* name, std::int64_t size, const char* hash) {
    return PinnedFile{name, size, hash, hash};
  };
  return {.repository = default_encoder,
          .commit = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
          .files = {{"config.json", 432, "cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688",
                     "54bbd19bf5ee8f3dad513be4042dfa5dd9d85f15"},
                    in_lfs("spiece.model", 798'330,
                           "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"),
                    in_lfs("model.safetensors", 812'672'320,
                           "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8")}};
}

std::unique_ptr<Encoder> open_encoder(const std::string& name, Precision precision, Cache& cache,
                                      const Progress& progress) {
  const PinnedModel pinned = default_model();
  std::string hashes;
  if (name == pinned.repository) {
    for (const auto& file : pinned.files) hashes += file.sha256;
    return std::make_unique<SiglipEncoder>(EncoderIdentity{name, sha256(hashes), precision},
                                           [pinned, progress] { return fetch_model(pinned, progress); });
  }
  if (!is_directory(Path(name))) {
    throw Error(
        "the encoder {} is neither a folder nor a known model. Use {}, or a folder with a SigLIP model", name,
        pinned.repository);
  }
  const Path folder = canonical(Path(name));
  for (const auto& file : pinned.files) {
    if (!exists(folder / file.name)) {
      throw Error("{} has no {}; an encoder folder needs config.json, model.safetensors and spiece.model",
                  name, file.name);
    }
    hashes += remembered_hash(folder / file.name, cache);
  }
  return std::make_unique<SiglipEncoder>(EncoderIdentity{folder.string(), sha256(hashes), precision},
                                         [folder] { return Path(folder); });
}

}  // namespace fieldmark
