#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"

namespace fieldmark {

struct PinnedFile {
  std::string name;
  std::int64_t size = 0;
  std::string sha256;
  /// The file's name under blobs/ in the hub cache: its SHA-256 if it is kept in LFS, else its Git object id.
  std::string blob;
};

/// Files of a model on the Hugging Face hub, fixed to one commit.
struct PinnedModel {
  std::string repository;  ///< "google/siglip-base-patch16-224"
  std::string commit;
  std::vector<PinnedFile> files;
};

/// The model's snapshot folder in the standard hub cache, after downloading and verifying the files that it
/// lacks. Honours HF_HUB_CACHE, HF_HOME, HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT.
Path fetch_model(const PinnedModel& model, const Progress& progress);

}  // namespace fieldmark
