#include "fieldmark/model/pixel_recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/grey.hpp"

namespace fieldmark {
namespace {

using enum Framing::Filter;

constexpr auto presets = std::to_array<PixelRecipe>({
    {"imagenet", 0.875, bilinear, 1, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}},
    {"inception", 0.875, bicubic, 1, {0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}},
    {"clip", 1, bicubic, 1, {0.48145466F, 0.4578275F, 0.40821073F}, {0.26862954F, 0.26130258F, 0.27577711F}},
    {"caffe", 0.875, bilinear, 255, {103.939F, 116.779F, 123.68F}, {1, 1, 1}, true},
    {"cifar", 0, bilinear, 1, {0.4914F, 0.4822F, 0.4465F}, {0.247F, 0.2435F, 0.2616F}},
    {"mnist", 0, bilinear, 1, {0.1307F, 0.1307F, 0.1307F}, {0.3081F, 0.3081F, 0.3081F}},
    {"unit", 0, bilinear, 1},
    {"raw", 0, bilinear, 255},
});

/// Models of such inputs are trained on whole images.
bool is_small(const InputForm& form) { return std::max(form.width, form.height) <= 64; }

std::string_view likeliest_preset(const InputForm& form) {
  if (form.is_bytes) return "raw";
  return form.channels == 3 && !is_small(form) ? "imagenet" : "unit";
}

}  // namespace

Framing PixelRecipe::framing(const InputForm& form) const {
  const double short_side = crop == 0 ? 0 : std::max(form.width, form.height) / crop;
  // timm rounds down. The nudge keeps 224 / (224 / 232) from becoming 231.
  return {.width = form.width,
          .height = form.height,
          .short_side = static_cast<int>(short_side + 0.01),
          .filter = filter,
          .upright = upright};
}

std::string PixelRecipe::text(const InputForm& form) const {
  const auto list = [&](const Channels& values) {
    return fmt::format("{:.4g}", fmt::join(values.begin(), values.begin() + form.channels, ","));
  };
  return fmt::format("{}, {}0 to {:g}, mean {}, std {}",
                     crop == 0 ? "stretched" : fmt::format("centre crop {:g}", crop), bgr ? "BGR, " : "",
                     white, list(mean), list(deviation));
}

RowVector PixelRecipe::input(const Image& image, const InputForm& form) const {
  const int pixels = form.width * form.height;
  const bool is_last = form.layout == InputLayout::channels_last;
  RowVector values(form.size());
  for (int channel = 0; channel < form.channels; ++channel) {
    std::array<float, 256> levels{};
    for (int level = 0; level < std::ssize(levels); ++level)
      levels[level] = (static_cast<float>(level) * white / 255 - mean[channel]) / deviation[channel];
    const int source = bgr ? 2 - channel : channel;
    for (int pixel = 0; pixel < pixels; ++pixel) {
      const std::uint8_t* colour = &image.pixels[3 * pixel];
      values[is_last ? (pixel * form.channels) + channel : (channel * pixels) + pixel] =
          levels[form.channels == 1 ? grey_level(colour) : colour[source]];
    }
  }
  return values;
}

PixelRecipe preset_recipe(std::string_view preset, const InputForm& form) {
  const auto* found =
      std::ranges::find(presets, preset == "auto" ? likeliest_preset(form) : preset, &PixelRecipe::preset);
  if (found == presets.end()) throw UsageError("there is no preset called {}", preset);
  PixelRecipe recipe = *found;
  if (is_small(form)) recipe.crop = 0;
  return recipe;
}

}  // namespace fieldmark
