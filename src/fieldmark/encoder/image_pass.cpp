#include "fieldmark/encoder/image_pass.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "fieldmark/base/blocks.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/parcel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/encoder/fingerprint.hpp"
#include "fieldmark/encoder/packing.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t batches_per_task = 2;
constexpr std::size_t full_task_bytes = 32'000'000;

Image decode(std::string_view bytes, const ImageTower& tower) {
  const std::optional<Framing> crop = tower.crop();
  return crop ? decode_framed(bytes, *crop).image : decode_square(bytes, tower.side());
}

/// Cuts the rows into tasks. A task holds, for each image, whether its regions are wanted, and its file. An
/// answer holds the tower's batch size and, for each image, its reason, vector and regions.
class ImageSender {
 public:
  ImageSender(const ImagePass& pass, std::span<const int> rows, const Progress& progress)
      : pass_(&pass), left_(rows), tally_(progress, pass.stage, rows.size(), pass.unit) {}

  std::optional<std::string> next(int threads) {
    // Tasks shrink toward the end, so that the workers finish together.
    const std::size_t count =
        std::clamp<std::size_t>(left_.size() / threads / 2, 1, batches_per_task * batch_size_);
    ParcelWriter task;
    Rows rows;
    while (!left_.empty() && rows.size() < count && task.size() < full_task_bytes)
      add(std::min<std::size_t>({count - rows.size(), left_.size(), readers_}), task, rows);
    if (rows.empty()) return std::nullopt;
    sent_[made_++] = std::move(rows);
    return task.finish();
  }

  void receive(std::size_t number, std::string_view answer) {
    ParcelReader reader(answer);
    batch_size_ = std::max(reader.value<int>(), 1);
    const Rows rows = std::move(sent_.extract(number).mapped());
    std::vector<PassedImage> images;
    images.reserve(rows.size());
    for (const int row : rows) {
      images.push_back(
          {row, std::string(reader.text()), std::string(reader.text()), std::string(reader.text())});
    }
    keep(images);
  }

 private:
  /// Files are read several at once, since a network's file system answers slowly.
  void add(std::size_t count, ParcelWriter& task, Rows& rows) {
    const auto taken = std::exchange(left_, left_.subspan(count)).first(count);
    std::vector<SharedBytes> files(count);
    std::vector<PassedImage> unread(count);
    parallel_for(count, [&](int index) {
      unread[index] = {taken[index], failure_of([&] { files[index] = pass_->read(taken[index]); })};
    });
    for (std::size_t index = 0; index < count; ++index) {
      if (unread[index].reason.empty()) {
        task.value(pass_->wants_regions(taken[index])).text(files[index].view());
        rows.push_back(taken[index]);
      } else {
        keep(std::span(&unread[index], 1));
      }
    }
  }

  void keep(std::span<const PassedImage> images) {
    pass_->keep(images);
    tally_.add(images.size());
  }

  const ImagePass* pass_;
  std::span<const int> left_;
  Tally tally_;
  std::size_t readers_ = thread_count();
  std::size_t batch_size_ = 4;  ///< Until a worker has told its own.
  std::size_t made_ = 0;
  std::map<std::size_t, Rows> sent_;
};

class ImagePerformer : public Performer {
 public:
  explicit ImagePerformer(std::shared_ptr<const Encoder> encoder)
      : encoder_(std::move(encoder)), tower_(encoder_->load_image_tower()) {}

  std::string perform(std::string_view task) override {
    std::vector<std::pair<bool, std::string_view>> files;
    for (ParcelReader reader(task); !reader.at_end();) {
      const bool wants_regions = reader.value<bool>();
      files.emplace_back(wants_regions, reader.text());
    }
    const ImagePass pass{.read = [&](int row) { return SharedBytes(std::string(files[row].second)); },
                         .wants_regions = [&](int row) { return files[row].first; }};
    const int batch_size = tower_->batch_size();
    const Rows rows = all_rows(files.size());
    ParcelWriter answer;
    answer.value(batch_size);
    for (const std::span<const int> batch : blocks_of(rows, batch_size)) {
      for (const PassedImage& image : pass_batch(pass, batch, *tower_))
        answer.text(image.reason).text(image.vector).text(image.regions);
    }
    return answer.finish();
  }

 private:
  std::shared_ptr<const Encoder> encoder_;
  std::unique_ptr<ImageTower> tower_;
};

std::string pack_order(const EncoderOrder& order) {
  ParcelWriter setup;
  setup.value(pipeline_version).text(order.identity.name).text(order.identity.digest);
  setup.value(order.identity.precision).text(order.identity.fingerprint);
  return setup.text(order.device).text(order.packed).finish();
}

EncoderOrder unpack_order(std::string_view setup) {
  ParcelReader reader(setup);
  if (const int version = reader.value<int>(); version != pipeline_version) {
    throw Error("it makes vectors of version {}, but the job needs {}; install one fieldmark everywhere",
                pipeline_version, version);
  }
  return {EncoderIdentity{std::string(reader.text()), std::string(reader.text()), reader.value<Precision>(),
                          std::string(reader.text())},
          std::string(reader.text()), std::string(reader.text())};
}

}  // namespace

std::vector<PassedImage> pass_batch(const ImagePass& pass, std::span<const int> rows, ImageTower& tower) {
  std::vector<PassedImage> passed;
  passed.reserve(rows.size());
  std::vector<Image> images;
  for (const int row : rows)
    passed.push_back({row, failure_of([&] { images.push_back(decode(pass.read(row).view(), tower)); })});
  if (images.empty()) return passed;
  const EncodedImages encoded = tower.encode(images);
  int index = 0;
  for (PassedImage& image : passed) {
    if (!image.reason.empty()) continue;
    image.vector = pack_vector(encoded.vectors.row(index));
    if (pass.wants_regions(image.row))
      image.regions = pack_regions(encoded.regions.empty() ? Matrix() : encoded.regions[index]);
    ++index;
  }
  return passed;
}

void pass_on_workers(const ImagePass& pass, std::span<const int> rows, const EncoderOrder& order,
                     Workers& workers, const Progress& progress) {
  ImageSender sender(pass, rows, progress);
  const std::string setup = pack_order(order);
  share_out({.kind = image_work_kind,
             .setup = setup,
             .next = [&](int threads) { return sender.next(threads); },
             .receive = [&](std::size_t number, std::string_view answer) { sender.receive(number, answer); }},
            workers, progress);
}

std::unique_ptr<Performer> start_image_performer(
    std::string_view setup, const std::function<std::shared_ptr<const Encoder>(const EncoderOrder&)>& open) {
  const EncoderOrder order = unpack_order(setup);
  std::shared_ptr<const Encoder> encoder = open(order);
  if (!is_same_model(order.identity, *encoder, encoder->identity()))
    throw Error("its {} is not the model that the job has under that name", order.identity.name);
  return std::make_unique<ImagePerformer>(std::move(encoder));
}

}  // namespace fieldmark
