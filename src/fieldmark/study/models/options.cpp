#include "fieldmark/study/models/options.hpp"

#include <cmath>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/npy.hpp"

namespace fieldmark {
namespace {

void check_range(const char* name, double value, double lowest, double highest) {
  if (value != 0 && (std::isnan(value) || value < lowest || value > highest))
    throw UsageError("--{} is {}, but must be from {} to {}", name, value, lowest, highest);
}

}  // namespace

ReadyInputs ModelData::ready_inputs() const {
  if (array) return *array;
  NpyArray file = read_npy_array(path);
  return {{file.shape.begin() + 1, file.shape.end()}, std::move(file.values)};
}

bool PreprocessOptions::changes_pixels() const {
  return preprocess != "auto" || crop != 0 || stretch || interpolation != "auto" || pixel_max != 0 ||
         !mean.empty() || !deviation.empty() || bgr || ignore_exif;
}

void ModelOptions::check() const {
  check_range("crop", crop, 0.1, 1);
  check_range("pixel-max", pixel_max, 0.001, 65535);
  check_range("reference-count", reference_count, 1, 10'000);
  check_range("samples", samples, 10, 100'000);
  check_range("segments", segments, 2, 1000);
  if (stretch && crop != 0) throw UsageError("--stretch and --crop contradict each other; give one of them");
  if (is_black_box() && !layer.empty() && layer != "input")
    throw UsageError("--explainer {} sees only the model's input, so it cannot go with --layer", explainer);
  const bool describes_a_file =
      changes_pixels() || !input_size.empty() || !class_order.empty() || head != "auto";
  if (model.empty() && describes_a_file)
    throw UsageError("--class-order, --head and the options for preprocessing describe a model: add --model");
  if (head == "fit" && !class_order.empty())
    throw UsageError("--head fit replaces the outputs that --class-order names; give one of them");
  training.check();
}

}  // namespace fieldmark
