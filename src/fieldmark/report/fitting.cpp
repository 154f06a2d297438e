#include "fieldmark/report/fitting.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "fieldmark/report/image_rows.hpp"

namespace fieldmark {
namespace {

// Mail servers commonly take 25 MB. The viewer, and the rest of the page, need under 1 MB of that.
constexpr std::size_t most_data_bytes = 23'000'000;
constexpr std::size_t least_picture_bytes = 4'000'000;
constexpr std::size_t most_map_points = 20'000;
constexpr std::size_t least_points_in_map = 40;

}  // namespace

void thin_maps(Json& result) {
  if (!result.contains("subclasses")) return;
  Json& classes = result["subclasses"].at("classes");
  const auto maps = std::ranges::count_if(classes, [](const Json& entry) { return entry.contains("map"); });
  for (Json& entry : classes) {
    if (!entry.contains("map")) continue;
    auto& points = entry["map"].get_ref<Json::array_t&>();
    // The lowest hashes are a fair sample, and are the first to get thumbnails.
    std::ranges::stable_sort(points, {}, [](const Json& point) -> const std::string& {
      return point.at("hash").get_ref<const std::string&>();
    });
    points.resize(std::min(points.size(), std::max(most_map_points / maps, least_points_in_map)));
  }
}

void fit_pictures(Json& data, const Thumbnails& thumbnails) {
  const Json::json_pointer heat_place("/result/subclasses/heat_maps/images");
  std::map<std::string, std::string> heat_maps;
  if (data.contains(heat_place)) {
    data[heat_place].get_to(heat_maps);
    data[heat_place] = Json::object();
  }
  std::size_t room = most_data_bytes - std::min(to_text(data).size(), most_data_bytes - least_picture_bytes);
  Thumbnails kept;
  std::map<std::string, std::string> kept_heat;
  const auto keep = [&](const std::vector<std::string>& hashes) {
    for (const std::string& hash : hashes) {
      const auto thumbnail = thumbnails.find(hash);
      if (thumbnail == thumbnails.end()) continue;
      const std::string& heat = heat_maps[hash];
      const std::size_t size = thumbnail->second.size() + heat.size() + 3 * report_hash_digits;
      if (size > room) return;
      room -= size;
      kept.emplace(hash.substr(0, report_hash_digits), thumbnail->second);
      if (!heat.empty()) kept_heat.emplace(hash.substr(0, report_hash_digits), heat);
    }
  };
  const NamedPictures named = pictures_named(data.at("result"));
  keep(named.listed);
  data["pictures"] = {{"named", named.listed.size()}, {"held", kept.size()}};
  keep(named.mapped);
  data["thumbnails"] = kept;
  if (data.contains(heat_place)) data[heat_place] = kept_heat;
}

}  // namespace fieldmark
