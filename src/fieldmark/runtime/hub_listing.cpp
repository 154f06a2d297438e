#include <algorithm>
#include <cctype>

#include "fieldmark/base/json.hpp"
#include "fieldmark/runtime/hub.hpp"
#include "fieldmark/runtime/hub_settings.hpp"

namespace fieldmark {
namespace {

/// Names become paths in the cache, so none may lead out of it.
bool is_plain_path(std::string_view text) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-_./").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const std::string framed = fmt::format("/{}/", text);
  return text.size() <= 200 && std::ranges::all_of(text, is_allowed) &&
         framed.find("/.") == std::string::npos && framed.find("//") == std::string::npos;
}

bool is_hash(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string hash_from_hub(const std::string& text) {
  if (!is_hash(text)) throw Error("the hub gave \"{:.80}\" where a hash was due", text);
  return text;
}

template <typename Convert>
auto ask_hub(const std::string& path, const Convert& convert) {
  constexpr std::int64_t most_bytes = 10'000'000;
  const RemoteFile remote = hub_address("api/models/" + path, most_bytes);
  return parse_json(fetch_text(remote), remote.url, convert);
}

std::vector<PinnedFile> listed_files(const Json& tree) {
  std::vector<PinnedFile> files;
  for (const Json& entry : tree) {
    if (entry.at("type") != "file") continue;
    const bool is_large = entry.contains("lfs");
    const std::string blob = hash_from_hub((is_large ? entry.at("lfs") : entry).at("oid"));
    files.push_back({entry.at("path"), entry.at("size"), is_large ? blob : "", blob});
  }
  return files;
}

Path reference_file(const HubName& name) {
  return hub_cache_folder() / hub_cache_name(name.repository) / "refs" / name.revision;
}

}  // namespace

std::optional<HubName> parse_hub_name(const std::string& text) {
  const std::size_t at = text.find('@');
  HubName name{.repository = text.substr(0, at)};
  if (at != std::string::npos) name.revision = text.substr(at + 1);
  if (std::ranges::count(name.repository, '/') != 1 || !is_plain_path(name.repository) ||
      !is_plain_path(name.revision)) {
    return std::nullopt;
  }
  return name;
}

PinnedModel list_model(const HubName& name) {
  if (hub_is_offline()) throw Error("it is not in the hub cache, and HF_HUB_OFFLINE forbids asking the hub");
  std::string path = name.repository + "/revision/";
  for (const char letter : name.revision) path += letter == '/' ? "%2F" : std::string{letter};
  const std::string commit = ask_hub(path, [](const Json& model) { return hash_from_hub(model.at("sha")); });
  return {name.repository, commit, ask_hub(fmt::format("{}/tree/{}", name.repository, commit), listed_files)};
}

std::optional<Path> cached_snapshot(const HubName& name) {
  std::error_code unusable;
  const Path reference = reference_file(name);
  const std::string commit = is_regular_file(reference, unusable) ? read_file(reference) : name.revision;
  Path snapshot = hub_cache_folder() / hub_cache_name(name.repository) / "snapshots" / commit;
  if (!is_hash(commit) || !is_directory(snapshot, unusable)) return std::nullopt;
  return snapshot;
}

void remember_revision(const HubName& name, const std::string& commit) {
  if (name.revision != commit) write_file(reference_file(name), commit);
}

}  // namespace fieldmark
