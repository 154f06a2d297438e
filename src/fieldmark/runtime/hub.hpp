#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"

namespace fieldmark {

struct PinnedFile {
  std::string name;
  std::int64_t size = 0;
  std::string sha256;  ///< "" where the hub does not tell it, so that the size alone is checked.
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

/// A model as a user names it.
struct HubName {
  std::string repository;
  std::string revision = "main";  ///< A branch, a tag, a commit, or a pull request as in "refs/pr/15".
};

/// Reads OWNER/MODEL or OWNER/MODEL@REVISION. Nothing if `text` is neither.
std::optional<HubName> parse_hub_name(const std::string& text);

/// Whether HF_HUB_OFFLINE forbids all requests.
bool hub_is_offline();

/// Asks the hub for the revision's commit and the files at its top level.
PinnedModel list_model(const HubName& name);

/// The revision's folder in the hub cache, if it has one. Files may be missing from it.
std::optional<Path> cached_snapshot(const HubName& name);

/// Notes the revision's commit in the hub cache, as huggingface_hub does.
void remember_revision(const HubName& name, const std::string& commit);

}  // namespace fieldmark
