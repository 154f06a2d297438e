#include "fieldmark/model/input_form.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parcel.hpp"

namespace fieldmark {
namespace {

using Extents = std::vector<std::int64_t>;

constexpr int usual_side = 224;
constexpr double most_values = 1 << 26;

InputLayout layout_of(const Extents& shape, const std::string& asked) {
  constexpr int least_side = 4;
  constexpr int most_channels = 4;
  const auto is_side = [](std::int64_t extent) { return extent < 0 || extent >= least_side; };
  const auto is_channels = [](std::int64_t extent) { return extent > 0 && extent <= most_channels; };
  if (shape.size() == 2 && std::ranges::all_of(shape, is_side)) return InputLayout::channels_first;
  if (shape.size() != 3) return InputLayout::flat;
  if (asked != "auto")
    return asked == "channels-last" ? InputLayout::channels_last : InputLayout::channels_first;
  const bool is_last = is_channels(shape[2]) && (!is_channels(shape[0]) || shape[2] < shape[0]);
  return is_last ? InputLayout::channels_last : InputLayout::channels_first;
}

int settle(std::int64_t& extent, int hinted, int usual) {
  if (extent < 0) extent = hinted > 0 ? hinted : usual;
  return static_cast<int>(extent);
}

}  // namespace

std::int64_t InputForm::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::string InputForm::text() const {
  if (!is_picture()) return fmt::format("{} values", fmt::join(shape, " x "));
  if (channels == 1) return fmt::format("{} x {} grey pixels", width, height);
  return fmt::format("{} x {} pixels in {} channels, channels {}", width, height, channels,
                     layout == InputLayout::channels_last ? "last" : "first");
}

InputForm input_form(Extents declared, const InputHints& hints) {
  if (hints.shape.size() == declared.size()) {
    for (std::size_t axis = 0; axis < declared.size(); ++axis) {
      if (declared[axis] < 0) declared[axis] = hints.shape[axis];
    }
  }
  InputForm form{.layout = layout_of(declared, hints.layout)};
  if (form.is_picture()) {
    const bool is_last = form.layout == InputLayout::channels_last;
    const std::size_t rows_axis = is_last ? 0 : declared.size() - 2;
    form.height = settle(declared[rows_axis], hints.height, usual_side);
    form.width = settle(declared[rows_axis + 1], hints.width, usual_side);
    form.channels = declared.size() == 2 ? 1 : settle(declared[is_last ? 2 : 0], 0, 3);
  }
  if (declared.empty() || std::ranges::min(declared) < 1)
    throw Error("the shape of its input is not known. Export it with a batch axis, and the others fixed");
  if (std::accumulate(declared.begin(), declared.end(), 1.0, std::multiplies()) > most_values)
    throw Error("an input of {} values is too large", fmt::join(declared, " x "));
  form.shape = std::move(declared);
  return form;
}

InputForm as_picture(InputForm form, const InputHints& hints) {
  if (form.is_picture()) return form;
  const auto fits = [&](int channels, int width, int height) {
    if (std::int64_t{channels} * width * height != form.size()) return false;
    form.layout = hints.layout == "channels-last" ? InputLayout::channels_last : InputLayout::channels_first;
    form.channels = channels;
    form.width = width;
    form.height = height;
    return true;
  };
  const auto fits_square = [&](int channels) {
    const auto side = static_cast<int>(std::lround(std::sqrt(static_cast<double>(form.size()) / channels)));
    return fits(channels, side, side);
  };
  if (!fits(1, hints.width, hints.height) && !fits(3, hints.width, hints.height) && !fits_square(1))
    fits_square(3);
  return form;
}

std::string packed_form(const InputForm& form) {
  ParcelWriter parcel;
  parcel.value(form.layout).value(form.channels).value(form.height).value(form.width).value(form.is_bytes);
  for (const std::int64_t extent : form.shape) parcel.value(extent);
  return parcel.finish();
}

InputForm unpacked_form(std::string_view bytes) {
  ParcelReader parcel(bytes);
  InputForm form{.layout = parcel.value<InputLayout>(),
                 .channels = parcel.value<int>(),
                 .height = parcel.value<int>(),
                 .width = parcel.value<int>(),
                 .is_bytes = parcel.value<bool>()};
  while (!parcel.at_end()) form.shape.push_back(parcel.value<std::int64_t>());
  return form;
}

}  // namespace fieldmark
