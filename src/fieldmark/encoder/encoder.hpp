#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/data/image.hpp"

namespace fieldmark {

inline constexpr const char* default_encoder = "google/siglip-base-patch16-224";

/// How the name of an encoder begins that is an object of the caller's, and so cannot be opened by name.
inline constexpr std::string_view object_prefix = "python:";

/// `faster` is `fast` with an image's tokens merged. The numbers are in the cache's keys: add only at the
/// end.
enum class Precision : std::uint8_t { fast, exact, faster };

std::string_view name_of(Precision precision);
Precision precision_named(const std::string& name);

/// What decides an encoder's vectors. Two encoders with one digest and precision share a cache.
struct EncoderIdentity {
  std::string name;    ///< A hub name, a folder, or `object_prefix` and what an object is called.
  std::string digest;  ///< Of the model's files, or of an object's answers.
  Precision precision = Precision::fast;
  std::string fingerprint;  ///< What an object is known again by, since it has no files. Empty for others.
  bool lasting = true;      ///< False if another model could have this digest, so that no vector may be kept.
};

struct EncodedImages {
  Matrix vectors;  ///< A unit vector per image.

  /// For each image, a unit vector per cell of a square grid over it, row by row, in the space of the
  /// phrases. Empty if the encoder has no patch tokens.
  std::vector<Matrix> regions;
};

class ImageTower {
 public:
  virtual ~ImageTower() = default;

  /// The width and height of the images that it takes.
  [[nodiscard]] virtual int side() const = 0;

  /// How an image is cut to that square. Nothing if the whole of it is stretched.
  [[nodiscard]] virtual std::optional<Framing> crop() const { return std::nullopt; }

  /// Called from several threads at once.
  virtual EncodedImages encode(std::span<const Image> images) = 0;

  /// How many images are best encoded together.
  [[nodiscard]] virtual int batch_size() const { return 4; }
};

class TextTower {
 public:
  virtual ~TextTower() = default;

  /// A unit vector per phrase. Called from several threads at once.
  virtual Matrix encode(std::span<const std::string> phrases) = 0;

  /// Whether the phrase has more tokens than the tower reads, so that its end is dropped.
  [[nodiscard]] virtual bool cuts(const std::string& /*phrase*/) const { return false; }

  /// How many phrases are best encoded together.
  [[nodiscard]] virtual int batch_size() const { return 8; }
};

class TokenTower;

/// Puts images and phrases into one space. No weights are read until a tower is loaded.
class Encoder {
 public:
  virtual ~Encoder() = default;

  [[nodiscard]] virtual EncoderIdentity identity() const = 0;
  [[nodiscard]] virtual std::unique_ptr<ImageTower> load_image_tower() const = 0;
  [[nodiscard]] virtual std::unique_ptr<TextTower> load_text_tower() const = 0;

  /// As `ImageTower::crop`, with no weights read.
  [[nodiscard]] virtual std::optional<Framing> crop() const { return std::nullopt; }

  /// False where it encodes images alone, so that `load_text_tower` refuses.
  [[nodiscard]] virtual bool has_text_tower() const { return true; }

  /// The text tower with gradients, for phrases of `words` tokens. Null where the encoder has none.
  [[nodiscard]] virtual std::shared_ptr<TokenTower> load_token_tower(int /*words*/) const { return nullptr; }
};

}  // namespace fieldmark
