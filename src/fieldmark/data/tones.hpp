#pragma once

#include "fieldmark/data/image_file.hpp"

namespace fieldmark {

/// The file's pixels as one or three bands of bytes, with transparency laid on white, not yet turned upright.
/// `enough` is as for `ImageFile::open`.
vips::VImage open_as_bytes(const ImageFile& file, int enough);

}  // namespace fieldmark
