#pragma once

#include <memory>
#include <span>
#include <string>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/encoder/cache.hpp"
#include "fieldmark/encoder/encoder.hpp"

namespace fieldmark {

/// An encoder behind the cache. It encodes only what the cache lacks, stores each batch as it is done, and
/// loads a tower only when there is work for it.
class Embedder {
 public:
  Embedder(std::unique_ptr<Encoder> encoder, std::shared_ptr<Cache> cache, Progress progress);

  [[nodiscard]] const EncoderIdentity& identity() const { return identity_; }
  [[nodiscard]] const Encoder& encoder() const { return *encoder_; }

  /// A unit vector per item. Fills in the items' hashes, and moves those that cannot be read to `skipped`.
  Matrix embed_images(Dataset& dataset);

  /// The regions of items that `embed_images` has seen, as in `EncodedImages`. They are twelve times the size
  /// of a vector, so only those of the first images of each class in hash order are cached along the way;
  /// others are encoded again.
  std::vector<Matrix> embed_regions(const std::vector<Item>& items);

  /// A unit vector for each image file that is held in memory.
  Matrix embed_pictures(std::span<const std::string> files);

  /// The vector of a plain grey image.
  RowVector embed_blank();

  /// A unit vector per phrase.
  Matrix embed_phrases(std::span<const std::string> phrases);

 private:
  [[nodiscard]] std::string key(std::string_view kind, std::string_view content) const;

  ImageTower& image_tower();

  std::unique_ptr<Encoder> encoder_;
  EncoderIdentity identity_;
  std::shared_ptr<Cache> cache_;
  Progress progress_;
  std::unique_ptr<ImageTower> image_tower_;
  std::unique_ptr<TextTower> text_tower_;
};

}  // namespace fieldmark
