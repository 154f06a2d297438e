#include "fieldmark/encoder/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/json.hpp"
#include "fieldmark/base/random.hpp"
#include "fieldmark/encoder/packing.hpp"

namespace fieldmark {
namespace {

// Stored runs hold answers to these probes, so neither they nor the sketch may ever change.
constexpr int probe_count = 3;
constexpr int sketch_width = 32;
constexpr float sketch_scale = 1e6F;

/// How far the answers may move, as a share of the distances between the answers to different probes.
constexpr double tolerance = 0.05;

/// Stripes, checks or rings over a ramp, in integers, so that every machine draws the same bytes.
Image probe_image(int probe, int side) {
  constexpr std::array<std::array<int, 3>, 4> colours{
      {{200, 40, 30}, {20, 150, 60}, {40, 60, 210}, {215, 205, 120}}};
  Image image{side, side};
  image.pixels.reserve(std::size_t{3} * side * side);
  for (int pixel = 0; pixel < side * side; ++pixel) {
    const int across = pixel % side * 256 / side;
    const int down = pixel / side * 256 / side;
    const std::array bands{(across + 2 * down) / 70, across / 48 + down / 40,
                           ((across - 100) * (across - 100) + (down - 140) * (down - 140)) / 5000};
    for (const int level : colours.at(probe + bands.at(probe) % 2))
      image.pixels.push_back(static_cast<std::uint8_t>(level + across / 16 + down / 11));
  }
  return image;
}

/// The answers to `probes`, in batches that the tower can take.
template <typename Probe>
Matrix in_batches(const std::vector<Probe>& probes, int batch_size, const auto& encode) {
  Matrix answers;
  for (int first = 0; first < probe_count; first += batch_size) {
    const Matrix batch = encode(std::span(probes).subspan(first, std::min(batch_size, probe_count - first)));
    answers.conservativeResize(probe_count, batch.cols());
    answers.middleRows(first, batch.rows()) = batch;
  }
  return answers;
}

struct Answers {
  Framing framing;
  Matrix images;
  std::string regions;  ///< Packed.
  Matrix phrases;       ///< Empty without a text tower.
};

Answers answers_of(const Encoder& encoder) {
  const auto tower = encoder.load_image_tower();
  const int side = tower->side();
  Answers answers{.framing = tower->crop().value_or(Framing{side, side})};
  const std::vector images{probe_image(0, side), probe_image(1, side), probe_image(2, side)};
  answers.images = in_batches(images, tower->batch_size(), [&](std::span<const Image> batch) {
    const EncodedImages encoded = tower->encode(batch);
    for (const Matrix& regions : encoded.regions) answers.regions += pack_regions(regions);
    return encoded.vectors;
  });
  if (!encoder.has_text_tower()) return answers;
  const auto text = encoder.load_text_tower();
  const std::vector<std::string> phrases{"a photo of a bird with a yellow breast", "Rough, dark STONE.",
                                         "two small red cars on a long road"};
  answers.phrases = in_batches(phrases, text->batch_size(),
                               [&](std::span<const std::string> batch) { return text->encode(batch); });
  return answers;
}

using Sketch = std::vector<std::array<int, sketch_width>>;

/// A random projection, which keeps the distances between answers in a few numbers.
Sketch sketch_of(const Matrix& answers) {
  Random random(0);
  Matrix signs(answers.cols(), sketch_width);
  for (float& sign : std::span(signs.data(), signs.size())) sign = random.below(2) == 0 ? -1 : 1;
  Sketch sketch(answers.rows());
  for (int probe = 0; probe < answers.rows(); ++probe) {
    for (int column = 0; column < sketch_width; ++column) {
      const float value = answers.row(probe).dot(signs.col(column));
      sketch[probe].at(column) = static_cast<int>(std::lround(sketch_scale * value));
    }
  }
  return sketch;
}

/// The root mean square of the differences between each probe in `left` and the `shift`th after it in
/// `right`.
double distance(const Sketch& left, const Sketch& right, int shift) {
  double sum = 0;
  for (int probe = 0; probe < probe_count; ++probe) {
    for (int column = 0; column < sketch_width; ++column) {
      const double value = left[probe].at(column);
      sum += std::pow(value - right[(probe + shift) % probe_count].at(column), 2);
    }
  }
  return std::sqrt(sum / (probe_count * sketch_width)) / sketch_scale;
}

bool agree(const Sketch& recorded, const Sketch& present) {
  constexpr double rounding = 1e-5;  // For an encoder that gives all probes one answer.
  return recorded.size() == probe_count && present.size() == probe_count &&
         distance(recorded, present, 0) <= rounding + tolerance * distance(recorded, recorded, 1);
}

struct Fingerprint {
  std::string stated;            ///< A hash, or empty.
  std::array<int, 3> extents{};  ///< The images' side, their short side before the crop, and the width.
  Sketch images;
  Sketch phrases;

  [[nodiscard]] bool admits(const Fingerprint& present) const {
    return (stated.empty() || present.stated.empty() || stated == present.stated) &&
           extents == present.extents && agree(images, present.images) &&
           (phrases.empty() || agree(phrases, present.phrases));
  }

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Fingerprint, stated, extents, images, phrases)
};

Fingerprint fingerprint_of(const Answers& answers, const std::string& stated = "") {
  return {stated.empty() ? "" : sha256(stated),
          {answers.framing.width, answers.framing.short_side, static_cast<int>(answers.images.cols())},
          sketch_of(answers.images),
          sketch_of(answers.phrases)};
}

Fingerprint fingerprint_in(const EncoderIdentity& identity) {
  return parse_json(identity.fingerprint, "the fingerprint of " + identity.name,
                    [](const Json& json) { return nlohmann::json(json).get<Fingerprint>(); });
}

std::string bits_of(const Matrix& values) {
  return pack_vector(Eigen::Map<const RowVector>(values.data(), values.size()));
}

}  // namespace

EncoderIdentity probe_identity(const Encoder& encoder, std::string name, const std::string& stated) {
  const Answers answers = answers_of(encoder);
  const Fingerprint fingerprint = fingerprint_of(answers, stated);
  if (!fingerprint.admits(fingerprint_of(answers_of(encoder)))) {
    throw Error("the encoder {} gives different vectors for the same input; is its model in training mode?",
                name);
  }
  const std::string text = nlohmann::json(fingerprint).dump();
  const std::string digest =
      sha256(fmt::format("{} {} {} {}{}{}", text, static_cast<int>(answers.framing.filter),
                         static_cast<int>(answers.framing.rounding), bits_of(answers.images),
                         bits_of(answers.phrases), answers.regions));
  return {std::move(name), digest, Precision::exact, text, !stated.empty()};
}

bool is_same_model(const EncoderIdentity& recorded, const Encoder& encoder, const EncoderIdentity& present) {
  if (recorded.digest == present.digest) return true;
  if (recorded.fingerprint.empty()) return false;
  return fingerprint_in(recorded).admits(present.fingerprint.empty() ? fingerprint_of(answers_of(encoder))
                                                                     : fingerprint_in(present));
}

}  // namespace fieldmark
