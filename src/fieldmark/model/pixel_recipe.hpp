#pragma once

#include <array>
#include <string>
#include <string_view>

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/data/image.hpp"
#include "fieldmark/model/input_form.hpp"

namespace fieldmark {

/// How an image becomes a model's input.
struct PixelRecipe {
  using Channels = std::array<float, 3>;

  std::string_view preset;
  double crop = 0;  ///< The share of the short side that is kept; 0 stretches the whole image.
  Framing::Filter filter = Framing::Filter::bilinear;
  float white = 1;
  Channels mean{0, 0, 0};  ///< These two are in the order in which the model takes the channels.
  Channels deviation{1, 1, 1};
  bool bgr = false;
  bool upright = true;

  bool operator==(const PixelRecipe&) const = default;

  [[nodiscard]] Framing framing(const InputForm& form) const;

  /// All that it does, in a line for the user to check.
  [[nodiscard]] std::string text(const InputForm& form) const;

  /// `image` has the size of `form`.
  [[nodiscard]] RowVector input(const Image& image, const InputForm& form) const;
};

/// The recipe of a preset, or for "auto" of the likeliest one.
PixelRecipe preset_recipe(std::string_view preset, const InputForm& form);

}  // namespace fieldmark
