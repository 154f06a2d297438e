#include "fieldmark/data/picture.hpp"

#include <algorithm>
#include <tuple>

#include "fieldmark/base/hash.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/resample.hpp"

namespace fieldmark {
namespace {

PixelGrid grid_of(const Item& item) {
  const ImageStack& stack = *item.stack;
  return {reinterpret_cast<const std::uint8_t*>(stack.image(item.stack_place).data()), stack.width,
          stack.height, stack.channels};
}

}  // namespace

std::string picture_bytes(const Item& item) {
  if (item.held) return held_file(*item.held);
  if (!item.stack) return read_file(item.file);
  const ImageStack& stack = *item.stack;
  return held_file(
      {stack.image(item.stack_place), HeldPicture::Sample::uint8, stack.height, stack.width, stack.channels});
}

SharedBytes open_picture(const Item& item) {
  return item.stack || item.held ? SharedBytes(picture_bytes(item)) : SharedBytes::of_file(item.file);
}

std::string image_hash(const Item& item) {
  if (SharedBytes::is_large(item.file)) read_image_facts(open_picture(item).view());
  return picture_hash(item);
}

std::string picture_hash(const Item& item) {
  return item.stack || item.held ? sha256(picture_bytes(item)) : sha256_of_file(item.file);
}

FramedImage framed_picture(const Item& item, const Framing& framing) {
  return item.stack ? frame_pixels(grid_of(item), framing)
                    : decode_framed(open_picture(item).view(), framing);
}

const ImageStack* common_stack(std::span<const Item> items) {
  const auto shape = [](const Item& item) {
    return std::tuple(item.stack->height, item.stack->width, item.stack->channels);
  };
  // The first item is tested first, so it has a stack by the time its shape is asked for.
  const auto fits = [&](const Item& item) { return item.stack && shape(item) == shape(items.front()); };
  return !items.empty() && std::ranges::all_of(items, fits) ? items.front().stack.get() : nullptr;
}

Matrix stack_pixels(std::span<const Item> items) {
  if (items.empty()) return {};
  Matrix pixels(items.size(), items.front().stack->image(0).size());
  parallel_for(items.size(), [&](int row) { write_planes(grid_of(items[row]), pixels.row(row)); });
  return pixels;
}

Matrix feature_values(const FeatureColumns& features, std::span<const Item> items) {
  Rows rows(items.size());
  std::ranges::transform(items, rows.begin(), &Item::source_row);
  return take_rows(features.values, rows);
}

}  // namespace fieldmark
