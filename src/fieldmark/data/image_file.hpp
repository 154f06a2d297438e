#pragma once

#include <vips/vips8>

#include <memory>
#include <string_view>

#include "fieldmark/base/error.hpp"

namespace fieldmark {

/// Starts libvips for this process, once: silent, with no cache, and with one worker for each caller.
void start_vips();

/// In pixels, with a fraction where shrinking a JPEG dropped a last, partial column or row.
struct Extent {
  double width = 0;
  double height = 0;
};

/// The extent of the picture in an image that `ImageFile::open` gave, or in one made from it at that size.
Extent extent_of(const vips::VImage& image);

/// The bytes of an image file in an accepted format. They must outlive this and each image that it opens.
class ImageFile {
 public:
  /// Tells the format from the content.
  explicit ImageFile(std::string_view bytes);

  /// For its size and tags alone. Refuses an image that is past the limits.
  [[nodiscard]] vips::VImage header() const;

  /// The pixels can be read once, from top to bottom. A JPEG may come smaller than it is, but with a short
  /// side of at least `enough`, if that is not 0. Waits while other threads have too many pixels open.
  [[nodiscard]] vips::VImage open(int enough = 0) const;

  /// Runs `job`, and turns a failure in libvips into an Error in plain words.
  template <typename Job>
  [[nodiscard]] auto decode(const Job& job) const {
    try {
      return job();
    } catch (const vips::VError&) {
      vips_error_clear();
      throw Error("{}", format_.failure);
    }
  }

  struct Format {
    const char* loader;
    const char* failure;
  };

 private:
  class Room;

  [[nodiscard]] vips::VImage load(int shrink) const;
  [[nodiscard]] bool is(const Format& format) const {
    return std::string_view(format_.loader) == format.loader;
  }

  std::string_view bytes_;
  Format format_;
  mutable std::shared_ptr<Room> room_;  ///< Taken by the first `open`.
};

}  // namespace fieldmark
