#include "fieldmark/runtime/hub_settings.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <charconv>

#include "fieldmark/runtime/hub.hpp"

namespace fieldmark {
namespace {

Path folder_from(const char* variable) {
  const std::string folder = environment(variable);
  return folder.starts_with("~/") ? environment("HOME") + folder.substr(1) : folder;
}

}  // namespace

Path hub_cache_folder() {
  if (auto folder = folder_from("HF_HUB_CACHE"); !folder.empty()) return folder;
  const Path home = folder_from("HF_HOME");
  return (home.empty() ? user_cache_folder() / "huggingface" : home) / "hub";
}

std::string hub_cache_name(const std::string& repository) {
  return "models--" + boost::replace_all_copy(repository, "/", "--");
}

bool hub_is_offline() {
  const std::string value = boost::to_upper_copy(environment("HF_HUB_OFFLINE"));
  return value == "1" || value == "ON" || value == "YES" || value == "TRUE";
}

RemoteFile hub_address(const std::string& path, std::int64_t size) {
  std::string endpoint = boost::trim_right_copy_if(environment("HF_ENDPOINT"), boost::is_any_of("/"));
  if (endpoint.empty()) endpoint = "https://huggingface.co";
  RemoteFile remote{
      .url = endpoint + "/" + path, .size = size, .token = boost::trim_copy(environment("HF_TOKEN"))};
  const std::string timeout = environment("HF_HUB_DOWNLOAD_TIMEOUT");
  int seconds = 0;
  std::from_chars(timeout.data(), timeout.data() + timeout.size(), seconds);
  if (seconds > 0) remote.stall_limit = std::chrono::seconds(seconds);
  return remote;
}

}  // namespace fieldmark
