#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/base/workers.hpp"
#include "fieldmark/data/shared_bytes.hpp"
#include "fieldmark/encoder/encoder.hpp"

namespace fieldmark {

// Raise this whenever decoding, tokens or graphs change the vectors, so that old cache entries are not used.
inline constexpr int pipeline_version = 2;

inline constexpr std::string_view image_work_kind = "images";

/// What the image tower made of one row, packed as the cache keeps it.
struct PassedImage {
  int row = 0;
  std::string reason;  ///< Why it could not be read; it then has nothing else.
  std::string vector;
  std::string regions;  ///< "" unless they were wanted.
};

/// Some pictures on their way through the image tower. The callbacks are called from several threads.
struct ImagePass {
  std::string_view stage;
  Step::Unit unit = Step::Unit::items;
  std::function<SharedBytes(int)> read;  ///< A row's image file.
  std::function<bool(int)> wants_regions;
  std::function<void(std::span<const PassedImage>)> keep;
};

/// What a worker needs to open the same encoder.
struct EncoderOrder {
  EncoderIdentity identity;
  std::string device;
  std::string packed;  ///< The caller's own encoder, or "" for the one that `identity` names.
};

/// Decodes the rows one by one, and encodes them together.
std::vector<PassedImage> pass_batch(const ImagePass& pass, std::span<const int> rows, ImageTower& tower);

/// Sends the rows' files to the workers, and keeps each task's images as they come back.
void pass_on_workers(const ImagePass& pass, std::span<const int> rows, const EncoderOrder& order,
                     Workers& workers, const Progress& progress);

/// The workers' side of that. It refuses an encoder whose vectors would not be the caller's.
std::unique_ptr<Performer> start_image_performer(
    std::string_view setup, const std::function<std::shared_ptr<const Encoder>(const EncoderOrder&)>& open);

}  // namespace fieldmark
