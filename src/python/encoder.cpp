#include "python/encoder.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <atomic>
#include <cstdint>
#include <utility>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/stopping.hpp"
#include "fieldmark/base/workers.hpp"
#include "fieldmark/encoder/fingerprint.hpp"
#include "python/binding.hpp"
#include "python/workers.hpp"

namespace fieldmark {
namespace {

using Floats = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

/// What an encoder and its towers share.
struct Link {
  std::shared_ptr<nb::object> attendant;  ///< The `Attendant` of python/fieldmark/_attendant.py.
  std::string name;
  std::atomic<std::size_t> width = 0;  ///< Of the first vectors, which all others must have.

  template <typename Answer, typename... Arguments>
  [[nodiscard]] Answer ask(const char* method, Arguments&&... arguments) const {
    const nb::gil_scoped_acquire gil;
    return nb::cast<Answer>(attendant->attr(method)(std::forward<Arguments>(arguments)...));
  }

  /// The array's last axis holds vectors.
  Matrix unit_rows(const Floats& array, std::string_view what) {
    const std::size_t columns = array.shape(array.ndim() - 1);
    if (std::size_t first = 0; !width.compare_exchange_strong(first, columns) && first != columns) {
      throw Error("the encoder {} gave {} values for {}, but {} for an image before; all must have one width",
                  name, columns, what, first);
    }
    Matrix rows = Eigen::Map<const Matrix>(array.data(), static_cast<Eigen::Index>(array.size() / columns),
                                           static_cast<Eigen::Index>(columns));
    if (!rows.allFinite()) throw Error("the encoder {} gave NaN or infinity for {}", name, what);
    for (auto row : rows.rowwise()) {
      // In doubles, since the squares of large or tiny floats leave their range.
      if (const double length = row.cast<double>().norm(); length > 0)
        row = (row.cast<double>() / length).cast<float>();
    }
    return rows;
  }
};

/// A probe may well mean nothing to an encoder, but a user's image or phrase needs a direction.
enum class Zeros : std::uint8_t { refused, allowed };

bool is_zero(const Matrix& vectors, Eigen::Index row) { return vectors.row(row).isZero(0); }

class PythonImageTower : public ImageTower {
 public:
  PythonImageTower(std::shared_ptr<Link> link, Zeros zeros)
      : link_(std::move(link)), zeros_(zeros), batch_size_(link_->ask<int>("batch_size")) {
    const auto [side, short_side, is_bilinear, rounds_down] =
        link_->ask<std::tuple<int, int, bool, bool>>("framing");
    framing_ = {side, side, short_side, is_bilinear ? Framing::Filter::bilinear : Framing::Filter::bicubic,
                rounds_down ? Framing::Rounding::down : Framing::Rounding::to_even};
  }

  [[nodiscard]] int side() const override { return framing_.width; }
  [[nodiscard]] int batch_size() const override { return batch_size_; }

  [[nodiscard]] std::optional<Framing> crop() const override {
    if (framing_.short_side == 0 && framing_.filter == Framing::Filter::bicubic) return std::nullopt;
    return framing_;
  }

  EncodedImages encode(std::span<const Image> images) override {
    const auto [vectors, regions] = ask(images);
    EncodedImages encoded{.vectors = link_->unit_rows(vectors, "an image")};
    for (Eigen::Index row = 0; zeros_ == Zeros::refused && row < encoded.vectors.rows(); ++row) {
      if (is_zero(encoded.vectors, row))
        throw Error("the encoder {} gave only zeros for an image, which has then no direction", link_->name);
    }
    if (!regions) return encoded;
    const Matrix all = link_->unit_rows(*regions, "a region");
    const Eigen::Index cells = all.rows() / std::ssize(images);
    encoded.regions.reserve(images.size());
    for (Eigen::Index first = 0; first < all.rows(); first += cells)
      encoded.regions.emplace_back(all.middleRows(first, cells));
    return encoded;
  }

 private:
  using Arrays = std::pair<Floats, std::optional<Floats>>;
  using Bytes = std::vector<std::uint8_t>;

  /// The pixels are gathered without the GIL, and belong to the array, which the object may keep or change.
  [[nodiscard]] Arrays ask(std::span<const Image> images) const {
    const auto extent = static_cast<std::size_t>(side());
    auto pixels = std::make_unique<Bytes>();
    pixels->reserve(images.size() * extent * extent * 3);
    for (const Image& image : images) {
      if (image.pixels.size() != extent * extent * 3)
        throw Error("the encoder takes {0} x {0} pixels, not {1} x {2}", side(), image.width, image.height);
      pixels->insert(pixels->end(), image.pixels.begin(), image.pixels.end());
    }
    const nb::gil_scoped_acquire gil;
    const nb::capsule owner(
        pixels.get(), [](void* bytes) noexcept { std::default_delete<Bytes>()(static_cast<Bytes*>(bytes)); });
    return link_->ask<Arrays>(
        "images", nb::ndarray<nb::numpy, std::uint8_t>(pixels.release()->data(),
                                                       {images.size(), extent, extent, 3}, owner));
  }

  std::shared_ptr<Link> link_;
  Zeros zeros_;
  int batch_size_;
  Framing framing_;
};

class PythonTextTower : public TextTower {
 public:
  PythonTextTower(std::shared_ptr<Link> link, Zeros zeros)
      : link_(std::move(link)), zeros_(zeros), batch_size_(link_->ask<int>("batch_size")) {}

  [[nodiscard]] int batch_size() const override { return batch_size_; }
  [[nodiscard]] bool cuts(const std::string& phrase) const override {
    return link_->ask<bool>("cuts", phrase);
  }

  Matrix encode(std::span<const std::string> phrases) override {
    Matrix vectors = link_->unit_rows(
        link_->ask<Floats>("texts", std::vector<std::string>(phrases.begin(), phrases.end())), "a phrase");
    for (Eigen::Index row = 0; zeros_ == Zeros::refused && row < vectors.rows(); ++row) {
      if (is_zero(vectors, row)) {
        throw Error(R"(the encoder {} gave only zeros for "{}", which has then no direction)", link_->name,
                    phrases[row]);
      }
    }
    return vectors;
  }

 private:
  std::shared_ptr<Link> link_;
  Zeros zeros_;
  int batch_size_;
};

class PythonEncoder : public Encoder, public Portable {
 public:
  PythonEncoder(std::shared_ptr<Link> link, Zeros zeros) : link_(std::move(link)), zeros_(zeros) {}

  [[nodiscard]] EncoderIdentity identity() const override {
    return probe_identity(PythonEncoder(link_, Zeros::allowed), link_->name,
                          link_->ask<std::string>("identity"));
  }

  [[nodiscard]] std::unique_ptr<ImageTower> load_image_tower() const override {
    return std::make_unique<PythonImageTower>(link_, zeros_);
  }

  [[nodiscard]] std::optional<Framing> crop() const override { return load_image_tower()->crop(); }

  [[nodiscard]] bool has_text_tower() const override { return link_->ask<bool>("reads_texts"); }

  [[nodiscard]] std::unique_ptr<TextTower> load_text_tower() const override {
    if (!has_text_tower())
      throw UsageError("the encoder {} has no encode_texts, so no phrase can be scored", link_->name);
    return std::make_unique<PythonTextTower>(link_, zeros_);
  }

  [[nodiscard]] std::string packed() const override {
    const nb::gil_scoped_acquire gil;
    return pickled(link_->attendant->attr("encoder"));
  }

 private:
  std::shared_ptr<Link> link_;
  Zeros zeros_;
};

nb::module_ attendant_module() { return nb::module_::import_("fieldmark._attendant"); }

}  // namespace

std::shared_ptr<const Encoder> python_encoder(nb::handle object) {
  const auto is_stopped = nb::cpp_function([] { return current_stop_token().stop_requested(); });
  auto link = std::make_shared<Link>();
  link->attendant = kept(attendant_module().attr("Attendant")(object, is_stopped));
  link->name = python_encoder_name(object);
  return std::make_shared<PythonEncoder>(std::move(link), Zeros::refused);
}

std::string python_encoder_name(nb::handle object) {
  return std::string(object_prefix) + nb::cast<std::string>(attendant_module().attr("name_of")(object));
}

}  // namespace fieldmark
