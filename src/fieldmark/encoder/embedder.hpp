#pragma once

#include <memory>
#include <span>
#include <string>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/data/dataset.hpp"
#include "fieldmark/encoder/cache.hpp"
#include "fieldmark/encoder/encoder.hpp"

namespace fieldmark {

class Workers;
struct ImagePass;

/// Where images are encoded if not here. Phrases always are.
struct RemoteEncoding {
  std::shared_ptr<Workers> workers;  ///< Null for none.
  std::string device;                ///< The workers'.
};

/// An encoder behind the cache. It encodes only what the cache lacks, stores each batch as it is done, and
/// loads a tower only when there is work for it.
class Embedder {
 public:
  Embedder(std::shared_ptr<const Encoder> encoder, std::shared_ptr<Cache> cache, Progress progress,
           RemoteEncoding remote = {});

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
  ImageTower& image_tower();
  void run(const ImagePass& pass, const Rows& rows);

  std::shared_ptr<const Encoder> encoder_;
  EncoderIdentity identity_;
  std::shared_ptr<Cache> cache_;
  Progress progress_;
  RemoteEncoding remote_;
  std::unique_ptr<ImageTower> image_tower_;
  std::unique_ptr<TextTower> text_tower_;
};

}  // namespace fieldmark
