#pragma once

#include <span>
#include <string>

#include "fieldmark/data/dataset.hpp"
#include "fieldmark/data/image.hpp"
#include "fieldmark/data/shared_bytes.hpp"

namespace fieldmark {

// An item's picture is a file of its own, an image in an IDX file, or held by the caller. These hide which.

inline bool has_picture(const Item& item) { return !item.file.empty() || item.stack || item.held; }

/// A whole image file, for the functions of data/image.hpp. An image in an IDX file comes as PGM or PPM.
SharedBytes open_picture(const Item& item);

/// A copy of that.
std::string picture_bytes(const Item& item);

/// The SHA-256 of `picture_bytes`, in constant memory.
std::string picture_hash(const Item& item);

/// The same where it is to be decoded. A large file that cannot be, such as a video, is refused unread.
std::string image_hash(const Item& item);

/// `decode_framed` of the item's picture. An image in an IDX file passes through no codec.
FramedImage framed_picture(const Item& item, const Framing& framing);

/// Where all items are IDX images of one shape, a stack of that shape; else null.
const ImageStack* common_stack(std::span<const Item> items);

/// For items with a `common_stack`: a row each, from 0 to 1, as channels x height x width.
Matrix stack_pixels(std::span<const Item> items);

/// For items of a numeric table: a row each, of the table's own numbers.
Matrix feature_values(const FeatureColumns& features, std::span<const Item> items);

}  // namespace fieldmark
