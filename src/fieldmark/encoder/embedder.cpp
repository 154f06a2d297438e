#include "fieldmark/encoder/embedder.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/encoder/gathering.hpp"
#include "fieldmark/encoder/image_pass.hpp"
#include "fieldmark/encoder/packing.hpp"

namespace fieldmark {
namespace {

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
    reasons[row] = failure_of([&] { items[row].hash = image_hash(items[row]); });
    tally.add(1);
  });
  return reasons;
}

SharedBytes unchanged_bytes(const Item& item) {
  SharedBytes bytes = open_picture(item);
  if (sha256(bytes.view()) != item.hash)
    throw ReadError(item.file, "the file changed while it was being read");
  return bytes;
}

/// Whether each item is among the first of its class in hash order, from which samples are drawn.
std::vector<bool> likely_samples(const std::vector<Item>& items) {
  const Classes classes = classes_of(items);
  const std::size_t per_class =
      std::clamp<std::size_t>(8000 / std::max<std::size_t>(classes.names.size(), 1), 16, 160);
  std::vector<bool> likely(items.size());
  for (Rows& rows : rows_by_group(classes.labels, static_cast<int>(classes.names.size()))) {
    const auto first = std::span(rows).first(std::min(per_class, rows.size()));
    std::ranges::partial_sort(rows, rows.begin() + std::ssize(first), {},
                              [&](int row) { return std::pair(std::string_view(items[row].hash), row); });
    for (const int row : first) likely[row] = !items[row].label.empty();
  }
  return likely;
}

void note_cut_phrases(std::span<const std::string> phrases, Rows rows, const TextTower& tower,
                      const Progress& progress) {
  std::erase_if(rows, [&](int row) { return !tower.cuts(phrases[row]); });
  if (rows.empty()) return;
  progress.note(
      fmt::format("The encoder reads only the start of \"{:.60}...\"{}.", phrases[rows.front()],
                  rows.size() > 1 ? fmt::format(" and of {} more long phrases", rows.size() - 1) : ""));
}

}  // namespace

Embedder::Embedder(std::shared_ptr<const Encoder> encoder, std::shared_ptr<Cache> cache, Progress progress,
                   RemoteEncoding remote)
    : encoder_(std::move(encoder)),
      identity_(encoder_->identity()),
      cache_(identity_.lasting ? std::move(cache) : std::make_shared<Cache>()),
      progress_(std::move(progress)),
      remote_(std::move(remote)) {}

ImageTower& Embedder::image_tower() {
  if (!image_tower_) image_tower_ = encoder_->load_image_tower();
  return *image_tower_;
}

void Embedder::run(const ImagePass& pass, const Rows& rows) {
  if (rows.empty()) return;
  if (remote_.workers) {
    const auto* own = dynamic_cast<const Portable*>(encoder_.get());
    const EncoderOrder order{identity_, remote_.device, own == nullptr ? "" : own->packed()};
    return pass_on_workers(pass, rows, order, *remote_.workers, progress_);
  }
  ImageTower& tower = image_tower();
  Tally tally(progress_, pass.stage, rows.size(), pass.unit);
  for_batches(rows, tower.batch_size(), tally,
              [&](std::span<const int> batch) { pass.keep(pass_batch(pass, batch, tower)); });
}

Matrix Embedder::embed_images(Dataset& dataset) {
  const auto& items = dataset.items;
  std::vector<std::string> reasons = hash_files(dataset.items, progress_);
  const auto hash_of = [&](int row) {
    return reasons[row].empty() ? std::optional<std::string_view>(items[row].hash) : std::nullopt;
  };
  GatheredVectors gathered({identity_, "image", items.size(), hash_of}, *cache_, progress_);
  const std::vector<bool> keeps_regions = likely_samples(items);
  const auto keep = [&](std::span<const PassedImage> images) {
    Cache::Entries entries;
    for (const auto& [row, reason, vector, regions] : images) {
      reasons[row] = reason;
      if (reason.empty()) entries.push_back(gathered.set(row, vector));
      if (!regions.empty()) entries.emplace_back(cache_key(identity_, "regions", items[row].hash), regions);
    }
    cache_->store(entries);
  };
  run({"Encoding images", Step::Unit::images, [&](int row) { return unchanged_bytes(items[row]); },
       [&](int row) -> bool { return keeps_regions[row]; }, keep},
      gathered.missing());
  for (int row = 0; row < std::ssize(items); ++row) reasons[row] = reasons[gathered.inputs().first(row)];
  return std::move(gathered).take(skip_items(dataset, reasons));
}

std::vector<Matrix> Embedder::embed_regions(const std::vector<Item>& items) {
  const EncoderInputs inputs(identity_, "regions", items.size(), [&](int row) {
    return has_picture(items[row]) ? std::optional<std::string_view>(items[row].hash) : std::nullopt;
  });
  std::vector<std::string> packed(items.size());
  // Only beside the user's own vectors can a file be unreadable here. It then has no regions.
  const auto keep = [&](std::span<const PassedImage> images) {
    Cache::Entries entries;
    for (const PassedImage& image : images) {
      if (image.reason.empty())
        entries.emplace_back(inputs.key(image.row), packed[image.row] = image.regions);
    }
    cache_->store(entries);
  };
  run({"Looking at parts", Step::Unit::items, [&](int row) { return unchanged_bytes(items[row]); },
       [](int /*row*/) { return true; }, keep},
      inputs.look_up(*cache_, progress_, [&](int row, std::string_view value) { packed[row] = value; }));
  std::vector<Matrix> regions(items.size());
  parallel_for(items.size(), [&](int row) { regions[row] = unpack_regions(packed[inputs.first(row)]); });
  return regions;
}

Matrix Embedder::embed_pictures(std::span<const std::string> files) {
  std::vector<std::string> hashes(files.size());
  std::ranges::transform(files, hashes.begin(), [](const std::string& file) { return sha256(file); });
  GatheredVectors gathered(
      {identity_, "image", files.size(), [&](int row) { return std::string_view(hashes[row]); }}, *cache_,
      progress_);
  const auto keep = [&](std::span<const PassedImage> images) {
    Cache::Entries entries;
    entries.reserve(images.size());
    for (const PassedImage& image : images) {
      if (!image.reason.empty()) throw Error("cannot read a drawn image: {}", image.reason);
      entries.push_back(gathered.set(image.row, image.vector));
    }
    cache_->store(entries);
  };
  run({"Encoding drawn images", Step::Unit::images, [&](int row) { return SharedBytes(files[row]); },
       [](int /*row*/) { return false; }, keep},
      gathered.missing());
  return std::move(gathered).take_all();
}

RowVector Embedder::embed_blank() {
  GatheredVectors gathered({identity_, "blank", 1, [](int /*row*/) { return std::string_view(); }}, *cache_,
                           progress_);
  if (!gathered.missing().empty()) {
    const int side = image_tower().side();
    const Image grey{side, side, std::vector<std::uint8_t>(std::size_t{3} * side * side, 128)};
    cache_->store({gathered.set(0, pack_vector(image_tower_->encode(std::span(&grey, 1)).vectors.row(0)))});
  }
  return std::move(gathered).take_all();
}

Matrix Embedder::embed_phrases(std::span<const std::string> phrases) {
  GatheredVectors gathered(
      {identity_, "phrase", phrases.size(), [&](int row) { return std::string_view(phrases[row]); }}, *cache_,
      progress_);
  if (gathered.missing().empty()) return std::move(gathered).take_all();

  if (!text_tower_) text_tower_ = encoder_->load_text_tower();
  Rows missing = gathered.missing();
  note_cut_phrases(phrases, missing, *text_tower_, progress_);
  // Phrases of like length tend to have equally many tokens, and those share a pass.
  std::ranges::stable_sort(missing, {}, [&](int row) { return std::ranges::count(phrases[row], ' '); });
  Tally tally(progress_, "Encoding phrases", missing.size());
  for_batches(missing, text_tower_->batch_size(), tally, [&](std::span<const int> rows) {
    std::vector<std::string> batch;
    for (const int row : rows) batch.push_back(phrases[row]);
    const Matrix vectors = text_tower_->encode(batch);
    Cache::Entries entries;
    for (int index = 0; index < std::ssize(rows); ++index) {
      entries.push_back(gathered.set(rows[index], pack_vector(vectors.row(index))));
    }
    cache_->store(entries);
  });
  return std::move(gathered).take_all();
}

}  // namespace fieldmark
