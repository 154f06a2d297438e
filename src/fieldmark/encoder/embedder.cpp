#include "fieldmark/encoder/embedder.hpp"

#include <algorithm>
#include <unordered_map>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/encoder/packing.hpp"

namespace fieldmark {
namespace {

// Raise this whenever decoding, tokens or graphs change the vectors, so that old cache entries are not used.
constexpr int pipeline_version = 1;
constexpr std::size_t image_batch = 4;
constexpr std::size_t phrase_batch = 8;

/// The packed values of some inputs, from the cache or as they are encoded. Equal inputs are encoded once.
class Gathered {
 public:
  /// An empty key stands for an input that is left out.
  Gathered(std::vector<std::string> keys, Cache& cache) : keys_(std::move(keys)) {
    for (int row = 0; row < std::ssize(keys_); ++row) {
      const auto [entry, is_new] = values_.try_emplace(keys_[row]);
      if (!is_new || keys_[row].empty()) continue;
      entry->second = cache.find(keys_[row]).value_or("");
      if (entry->second.empty()) missing_.push_back(row);
    }
  }

  [[nodiscard]] const Rows& missing() const { return missing_; }

  /// Empty where there is none yet.
  [[nodiscard]] std::string_view value(int row) const { return values_.at(keys_[row]); }

  /// Keeps the value, and gives the entry for the cache.
  Cache::Entries::value_type set(int row, const std::string& value) {
    return {keys_[row], values_.at(keys_[row]) = value};
  }

  [[nodiscard]] Matrix vectors(std::span<const int> rows) const {
    std::vector<std::string_view> packed;
    for (const int row : rows) packed.push_back(value(row));
    return unpack_vectors(packed);
  }

 private:
  std::vector<std::string> keys_;
  std::unordered_map<std::string, std::string> values_;
  Rows missing_;
};

/// Every thread takes batches in turn, so one decodes while the others infer. Few rows make smaller batches.
void for_batches(std::span<const int> rows, std::size_t size, Tally& tally,
                 const std::function<void(std::span<const int>)>& encode) {
  size = std::clamp<std::size_t>(rows.size() / thread_count(), 1, size);
  parallel_for((rows.size() + size - 1) / size, [&](int batch) {
    const auto part = rows.subspan(batch * size, std::min(size, rows.size() - batch * size));
    encode(part);
    tally.add(part.size());
  });
}

/// Gives the reason for each item whose file cannot be read, and "" for the others.
std::vector<std::string> hash_files(std::vector<Item>& items, const Progress& progress) {
  std::vector<std::string> reasons(items.size());
  Tally tally(progress, "Reading files", items.size());
  parallel_for(items.size(), [&](int row) {
    reasons[row] = failure_of([&] { items[row].hash = sha256_of_file(items[row].file); });
    tally.add(1);
  });
  return reasons;
}

Image decode(const Item& item, int side) {
  const std::string bytes = read_file(item.file);
  if (sha256(bytes) != item.hash) throw ReadError(item.file, "the file changed while it was being read");
  return decode_square(bytes, side);
}

struct Decoded {
  Rows rows;
  std::vector<Image> images;
};

/// Those of `rows` that can be decoded. The others get an entry in `reasons`.
Decoded decode_batch(const std::vector<Item>& items, std::span<const int> rows, int side,
                     std::vector<std::string>& reasons) {
  Decoded decoded;
  for (const int row : rows) {
    reasons[row] = failure_of([&] { decoded.images.push_back(decode(items[row], side)); });
    if (reasons[row].empty()) decoded.rows.push_back(row);
  }
  return decoded;
}

/// Whether each item is among the first of its class in hash order, from which samples are drawn.
std::vector<bool> likely_samples(const std::vector<Item>& items) {
  const Classes classes = classes_of(items);
  const std::size_t per_class =
      std::clamp<std::size_t>(8000 / std::max<std::size_t>(classes.names.size(), 1), 16, 160);
  std::vector<bool> likely(items.size());
  for (Rows& rows : rows_by_group(classes.labels, static_cast<int>(classes.names.size()))) {
    std::ranges::sort(rows, {}, [&](int row) -> const std::string& { return items[row].hash; });
    for (const int row : std::span(rows).first(std::min(per_class, rows.size())))
      likely[row] = !items[row].label.empty();
  }
  return likely;
}

std::string packed_regions(const EncodedImages& encoded, int index) {
  return pack_regions(encoded.regions.empty() ? Matrix() : encoded.regions[index]);
}

/// Of equal files only the first was tried, so the others get its reason.
void share_reasons(const std::vector<Item>& items, std::vector<std::string>& reasons) {
  std::unordered_map<std::string, std::string> by_hash;
  for (std::size_t row = 0; row < items.size(); ++row) {
    if (!reasons[row].empty()) by_hash[items[row].hash] = reasons[row];
    if (const auto failed = by_hash.find(items[row].hash); failed != by_hash.end())
      reasons[row] = failed->second;
  }
}

}  // namespace

Embedder::Embedder(std::unique_ptr<Encoder> encoder, std::shared_ptr<Cache> cache, Progress progress)
    : encoder_(std::move(encoder)),
      identity_(encoder_->identity()),
      cache_(std::move(cache)),
      progress_(std::move(progress)) {}

std::string Embedder::key(std::string_view kind, std::string_view content) const {
  return sha256(fmt::format("{} {} {} {} {}", pipeline_version, identity_.digest,
                            static_cast<int>(identity_.precision), kind, content));
}

ImageTower& Embedder::image_tower() {
  if (!image_tower_) image_tower_ = encoder_->load_image_tower();
  return *image_tower_;
}

Matrix Embedder::embed_images(Dataset& dataset) {
  const auto& items = dataset.items;
  std::vector<std::string> reasons = hash_files(dataset.items, progress_);
  std::vector<std::string> keys;
  keys.reserve(items.size());
  for (const Item& item : items) keys.push_back(item.hash.empty() ? "" : key("image", item.hash));
  Gathered gathered(std::move(keys), *cache_);

  const int side = gathered.missing().empty() ? 0 : image_tower().side();
  const std::vector<bool> keep_regions = likely_samples(items);
  Tally tally(progress_, "Encoding images", gathered.missing().size(), Step::Unit::images);
  for_batches(gathered.missing(), image_batch, tally, [&](std::span<const int> rows) {
    const auto [decoded, images] = decode_batch(items, rows, side, reasons);
    if (images.empty()) return;
    const EncodedImages encoded = image_tower_->encode(images);
    Cache::Entries entries;
    for (int index = 0; index < std::ssize(decoded); ++index) {
      const int row = decoded[index];
      entries.push_back(gathered.set(row, pack_vector(encoded.vectors.row(index))));
      if (keep_regions[row])
        entries.emplace_back(key("regions", items[row].hash), packed_regions(encoded, index));
    }
    cache_->store(entries);
  });
  share_reasons(items, reasons);
  return gathered.vectors(skip_items(dataset, reasons));
}

std::vector<Matrix> Embedder::embed_regions(const std::vector<Item>& items) {
  std::vector<std::string> keys;
  keys.reserve(items.size());
  for (const Item& item : items) keys.push_back(item.file.empty() ? "" : key("regions", item.hash));
  Gathered gathered(std::move(keys), *cache_);

  const int side = gathered.missing().empty() ? 0 : image_tower().side();
  // Only beside the user's own vectors can a file be unreadable here. It then has no regions.
  std::vector<std::string> reasons(items.size());
  Tally tally(progress_, "Looking at parts", gathered.missing().size());
  for_batches(gathered.missing(), image_batch, tally, [&](std::span<const int> rows) {
    const auto [decoded, images] = decode_batch(items, rows, side, reasons);
    if (images.empty()) return;
    const EncodedImages encoded = image_tower_->encode(images);
    Cache::Entries entries;
    for (int index = 0; index < std::ssize(decoded); ++index) {
      entries.push_back(gathered.set(decoded[index], packed_regions(encoded, index)));
    }
    cache_->store(entries);
  });
  std::vector<Matrix> regions(items.size());
  parallel_for(items.size(), [&](int row) { regions[row] = unpack_regions(gathered.value(row)); });
  return regions;
}

RowVector Embedder::embed_blank() {
  Gathered gathered({key("blank", "")}, *cache_);
  if (!gathered.missing().empty()) {
    const int side = image_tower().side();
    const Image grey{side, side, std::vector<std::uint8_t>(std::size_t{3} * side * side, 128)};
    cache_->store({gathered.set(0, pack_vector(image_tower_->encode(std::span(&grey, 1)).vectors.row(0)))});
  }
  return gathered.vectors(all_rows(1));
}

Matrix Embedder::embed_phrases(std::span<const std::string> phrases) {
  std::vector<std::string> keys;
  for (const auto& phrase : phrases) keys.push_back(key("phrase", phrase));
  Gathered gathered(std::move(keys), *cache_);

  if (!gathered.missing().empty() && !text_tower_) text_tower_ = encoder_->load_text_tower();
  Tally tally(progress_, "Encoding phrases", gathered.missing().size());
  for_batches(gathered.missing(), phrase_batch, tally, [&](std::span<const int> rows) {
    std::vector<std::string> batch;
    for (const int row : rows) batch.push_back(phrases[row]);
    const Matrix vectors = text_tower_->encode(batch);
    Cache::Entries entries;
    for (int index = 0; index < std::ssize(rows); ++index) {
      entries.push_back(gathered.set(rows[index], pack_vector(vectors.row(index))));
    }
    cache_->store(entries);
  });
  return gathered.vectors(all_rows(phrases.size()));
}

}  // namespace fieldmark
