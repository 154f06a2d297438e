#include "fieldmark/store/thumbnails.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/image.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/store/format.hpp"

namespace fieldmark {
namespace {

// A large thumbnail of a photo takes about 8 kB in base 64, and a small one half of that.
constexpr int portrait_side = 224;
constexpr int large_side = 144;
constexpr int small_side = 96;
constexpr std::size_t most_classes_with_portraits = 30;
constexpr std::size_t most_large = 2000;
constexpr std::size_t most_listed = 6000;
constexpr std::size_t most_mapped = 3000;
constexpr std::size_t most_bytes = 16'000'000;
constexpr std::size_t most_mapped_bytes = 3'000'000;

/// Where not all fit, the lowest costs are shown.
struct Mention {
  double cost;
  std::string hash;
};

struct Mentions {
  std::vector<Mention> listed;
  std::vector<Mention> mapped;
};

bool is_hash(const Json& json) {
  const auto* text = json.get_ptr<const std::string*>();
  return text != nullptr && text->size() == 64 &&
         text->find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// How many times dearer the images under `key` are than a class's typical ones.
double weight_of(std::string_view key, const Json& holder) {
  if (key == "leaks" || key == "wrong_labels") return 0.1;
  if (key == "random" || key == "borderline" || key == "strongest") return 2;
  if (key == "outlying" || key == "weakest" || key == "tree") return 3;
  // A confusion matrix can have thousands of cells, and most hold a single slip.
  if (key == "examples" && holder.contains("predicted")) {
    return holder.at("predicted") == holder.at("label") ? 8 : 1 + 12 / holder.at("images").get<double>();
  }
  return 1;
}

/// By hash, which spreads the pictures evenly over the map. Classes with groups get more.
void collect_map(const Json& entry, Mentions& mentions) {
  const bool has_groups = entry.at("verdict") == "splits" || entry.at("verdict") == "unsure";
  for (const Json& point : entry.at("map")) {
    const auto hash = point.at("hash").get<std::string>();
    mentions.mapped.push_back({(has_groups ? 1.0 : 4.0) * std::stoi(hash.substr(0, 6), nullptr, 16), hash});
  }
}

/// `place` counts from 1 in the nearest list around `json`.
void collect(const Json& json, double weight, int place, Mentions& mentions) {
  if (is_hash(json)) mentions.listed.push_back({weight * place, json.get<std::string>()});
  if (json.is_array()) {
    for (int index = 0; const Json& inner : json) {
      ++index;
      // Marks stand with the heaviest first.
      collect(inner, inner.contains("strongest") ? weight * (index + 1) / 2 : weight, index, mentions);
    }
  }
  if (!json.is_object()) return;
  for (const auto& [key, inner] : json.items()) {
    if (key == "map") {
      collect_map(json, mentions);
    } else if (key != "reasons") {
      collect(inner, weight * weight_of(key, json), place, mentions);
    }
  }
}

/// The images that head the cards of the field guide, where they are few enough to be drawn sharper.
std::unordered_set<std::string> portraits_of(const Json& result) {
  std::unordered_set<std::string> hashes;
  if (!result.contains("describe")) return hashes;
  const Json& classes = result.at("describe").at("classes");
  if (classes.size() > most_classes_with_portraits) return hashes;
  for (const Json& entry : classes) {
    for (const Json& hash : entry.at("examples")) hashes.insert(hash.get<std::string>());
  }
  return hashes;
}

class ThumbnailMaker {
 public:
  ThumbnailMaker(const Json& result, const Dataset& dataset, const Thumbnails& earlier)
      : earlier_(&earlier), portraits_(portraits_of(result)) {
    for (const Item& item : dataset.items) {
      if (has_picture(item)) items_.emplace(item.hash, &item);
    }
  }

  /// The first `most` of `hashes` that there is a picture for.
  [[nodiscard]] std::vector<std::string> available(std::vector<std::string> hashes, std::size_t most) const {
    std::erase_if(hashes,
                  [&](const auto& hash) { return !items_.contains(hash) && !earlier_->contains(hash); });
    hashes.resize(std::min(hashes.size(), most));
    return hashes;
  }

  /// Adds thumbnails for the start of `hashes` until `room` bytes are used, and returns the bytes used.
  std::size_t add(std::span<const std::string> hashes, int side, std::size_t room, Thumbnails& thumbnails,
                  Tally& tally) const {
    constexpr std::size_t batch = 128;
    std::size_t used = 0;
    for (std::size_t start = 0; start < hashes.size(); start += batch) {
      std::vector<std::string> made(std::min(batch, hashes.size() - start));
      if (used < room)
        parallel_for(made.size(), [&](int index) { made[index] = make(hashes[start + index], side); });
      for (std::size_t index = 0; index < made.size() && used < room; ++index) {
        used += made[index].size();
        if (!made[index].empty()) thumbnails.emplace(hashes[start + index], std::move(made[index]));
      }
      tally.add(made.size());
    }
    return used;
  }

 private:
  static bool has_side(const std::string& thumbnail, int side) {
    const ImageFacts facts = read_image_facts(from_base64(thumbnail));
    return std::max(facts.width, facts.height) == side;
  }

  [[nodiscard]] std::string make(const std::string& hash, int usual_side) const {
    const int side = portraits_.contains(hash) ? portrait_side : usual_side;
    const auto kept = earlier_->find(hash);
    const bool is_kept = kept != earlier_->end();
    std::string thumbnail = is_kept ? kept->second : "";
    // Beside the user's own vectors the images need not exist; the report then shows none.
    if (items_.contains(hash) && !(is_kept && has_side(thumbnail, side)))
      failure_of([&] { thumbnail = to_base64(make_thumbnail(open_picture(*items_.at(hash)).view(), side)); });
    return thumbnail;
  }

  const Thumbnails* earlier_;
  std::unordered_set<std::string> portraits_;
  std::unordered_map<std::string_view, const Item*> items_;
};

}  // namespace

NamedPictures pictures_named(const Json& result) {
  Mentions mentions;
  collect(result, 1, 1, mentions);
  std::unordered_set<std::string> seen;
  const auto cheapest_first = [&](std::vector<Mention>& some) {
    std::ranges::sort(some, {}, [](const Mention& mention) { return std::tie(mention.cost, mention.hash); });
    std::vector<std::string> hashes;
    for (const Mention& mention : some) {
      if (seen.insert(mention.hash).second) hashes.push_back(mention.hash);
    }
    return hashes;
  };
  return {cheapest_first(mentions.listed), cheapest_first(mentions.mapped)};
}

Thumbnails make_thumbnails(const Json& result, const Dataset& dataset, const Thumbnails& earlier,
                           const Progress& progress) {
  const ThumbnailMaker maker(result, dataset, earlier);
  const NamedPictures named = pictures_named(result);
  const auto listed = maker.available(named.listed, most_listed);
  const auto mapped = maker.available(named.mapped, std::min(most_mapped, most_listed - listed.size()));

  Thumbnails thumbnails;
  Tally tally(progress, "Making thumbnails", listed.size() + mapped.size());
  const int side = listed.size() > most_large ? small_side : large_side;
  const std::size_t used = std::min(maker.add(listed, side, most_bytes, thumbnails, tally), most_bytes);
  maker.add(mapped, small_side, std::min(most_mapped_bytes, most_bytes - used), thumbnails, tally);
  return thumbnails;
}

}  // namespace fieldmark
