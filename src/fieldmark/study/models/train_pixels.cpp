#include "fieldmark/study/models/train_pixels.hpp"

#include <algorithm>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/data/grey.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/resample.hpp"
#include "fieldmark/data/skipping.hpp"

namespace fieldmark {
namespace {

using Shape = std::vector<std::int64_t>;

constexpr int usual_side = 32;
constexpr int largest_own_side = 64;

/// The width and height that all readable files have, if it is small; else `usual_side`.
ImageFacts own_size(const std::vector<Item>& items) {
  ImageFacts size{usual_side, usual_side};
  for (bool is_first = true; const Item& item : items) {
    ImageFacts facts;
    if (!failure_of([&] { facts = read_image_facts(open_picture(item).view()); }).empty()) continue;
    const bool differs = !is_first && (facts.width != size.width || facts.height != size.height);
    if (differs || std::max(facts.width, facts.height) > largest_own_side) return {usual_side, usual_side};
    size = facts;
    is_first = false;
  }
  return size;
}

bool is_grey(const Image& image) {
  const auto& pixels = image.pixels;
  for (std::size_t index = 0; index < pixels.size(); index += 3) {
    if (pixels[index] != pixels[index + 1] || pixels[index] != pixels[index + 2]) return false;
  }
  return true;
}

/// One byte a pixel.
std::vector<std::uint8_t> grey_of(const Image& image) {
  std::vector<std::uint8_t> grey(image.pixels.size() / 3);
  for (std::size_t index = 0; index < grey.size(); ++index)
    grey[index] = grey_level(&image.pixels[3 * index]);
  return grey;
}

/// Those that can be read; the other items move to `skipped`.
std::vector<Image> read_pictures(Dataset& dataset, const Framing& framing, const Progress& progress) {
  std::vector<Image> images(dataset.items.size());
  std::vector<std::string> reasons(images.size());
  Tally tally(progress, "Reading pixels", images.size());
  parallel_for(images.size(), [&](int row) {
    Item& item = dataset.items[row];
    reasons[row] = failure_of([&] {
      item.hash = image_hash(item);
      images[row] = framed_picture(item, framing).image;
    });
    tally.add(1);
  });
  skip_items(dataset, reasons);
  std::erase_if(images, [](const Image& image) { return image.pixels.empty(); });
  return images;
}

}  // namespace

Shape pixel_shape_for(const std::vector<Item>& items, int side) {
  if (side > 0) return {0, side, side};
  if (const ImageStack* stack = common_stack(items)) return {stack->channels, stack->height, stack->width};
  const ImageFacts size = own_size(items);
  return {0, size.height, size.width};
}

TrainingInputs read_pixel_inputs(Dataset& dataset, Shape shape, const Progress& progress) {
  auto& items = dataset.items;
  const ImageStack* stack = common_stack(items);
  if (stack != nullptr && shape == Shape{stack->channels, stack->height, stack->width}) {
    parallel_for(items.size(), [&](int row) { items[row].hash = picture_hash(items[row]); });
    return {"pixels", std::move(shape), stack_pixels(items)};
  }
  const Framing framing{.width = static_cast<int>(shape[2]), .height = static_cast<int>(shape[1])};
  const std::vector<Image> images = read_pictures(dataset, framing, progress);
  if (shape[0] == 0) shape[0] = std::ranges::all_of(images, is_grey) ? 1 : 3;
  const auto channels = static_cast<int>(shape[0]);
  Matrix values(images.size(), shape[0] * shape[1] * shape[2]);
  parallel_for(images.size(), [&](int row) {
    const auto pixels = channels == 1 ? grey_of(images[row]) : images[row].pixels;
    write_planes({pixels.data(), framing.width, framing.height, channels}, values.row(row));
  });
  return {"pixels", std::move(shape), std::move(values)};
}

}  // namespace fieldmark
