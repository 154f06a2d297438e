#include "fieldmark/study/models/feed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/data/picture.hpp"
#include "fieldmark/data/skipping.hpp"
#include "fieldmark/data/text.hpp"
#include "fieldmark/model/word_lists.hpp"
#include "fieldmark/study/inputs/sample.hpp"

namespace fieldmark {
namespace {

PixelRecipe::Channels channel_values(const char* option, const std::string& text, int channels) {
  const std::vector<std::string> words = split_at(text, ',');
  PixelRecipe::Channels values{};
  for (std::size_t channel = 0; channel < values.size(); ++channel) {
    const auto number = spelled_number(tidy_spaces(words[std::min(channel, words.size() - 1)]));
    if (!number || (words.size() != 1 && std::ssize(words) != channels)) {
      throw UsageError("--{} is {}, but must be one number, or one for each of the model's {} channels",
                       option, text, channels);
    }
    values[channel] = static_cast<float>(*number);
  }
  return values;
}

PixelRecipe recipe_of(const PreprocessOptions& options, const InputForm& form) {
  PixelRecipe recipe = preset_recipe(options.preprocess, form);
  if (options.crop != 0 || options.stretch) recipe.crop = options.crop;
  if (options.interpolation != "auto")
    recipe.filter = options.interpolation == "bicubic" ? Framing::Filter::bicubic : Framing::Filter::bilinear;
  if (options.pixel_max != 0) recipe.white = static_cast<float>(options.pixel_max);
  if (!options.mean.empty()) recipe.mean = channel_values("mean", options.mean, form.channels);
  if (!options.deviation.empty()) recipe.deviation = channel_values("std", options.deviation, form.channels);
  if (std::ranges::min(recipe.deviation) <= 0)
    throw UsageError("--std is {}, but must be above 0", options.deviation);
  recipe.bgr = recipe.bgr || options.bgr;
  recipe.upright = !options.ignore_exif;
  return recipe;
}

/// For a model that says nothing of its input.
InputForm open_picture(const Dataset& dataset, const InputHints& hints) {
  const ImageStack* stack = common_stack(dataset.items);
  const int channels = stack != nullptr ? stack->channels : 3;
  if (hints.layout == "channels-last") return input_form({-1, -1, channels}, hints);
  return input_form({channels, -1, -1}, hints);
}

ModelFeed picture_feed(const Dataset& dataset, const Predictor* classifier,
                       const PreprocessOptions& options) {
  const InputHints hints = input_hints(options, dataset);
  const InputForm form =
      classifier != nullptr ? as_picture(classifier->input(), hints) : open_picture(dataset, hints);
  if (form.channels != 1 && form.channels != 3) {
    throw Error(
        "the model takes {}, which is not a grey or colour image. Give its inputs by --features or "
        "--feature-columns, or describe the image by --input-size and --layout",
        form.text());
  }
  return {.items = dataset.items, .form = form, .recipe = recipe_of(options, form)};
}

std::vector<std::int64_t> without_ones(std::vector<std::int64_t> shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace

FedBlock ModelFeed::try_read(std::span<const int> rows) const {
  FedBlock block{values ? take_rows(*values, rows) : Matrix::Zero(std::ssize(rows), form.size()),
                 std::vector<InputFrame>(rows.size()), std::vector<std::string>(rows.size())};
  if (values) return block;
  parallel_for(rows.size(), [&](int index) {
    block.failures[index] = failure_of([&] {
      const FramedImage framed = framed_picture(items[rows[index]], recipe.framing(form));
      block.values.row(index) = recipe.input(framed.image, form);
      block.frames[index] = {framed.region, framed.orientation};
    });
  });
  return block;
}

FedBlock ModelFeed::read(std::span<const int> rows) const {
  FedBlock block = try_read(rows);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (!block.failures[index].empty()) throw ReadError(items[rows[index]].path, block.failures[index]);
  }
  return block;
}

std::string ModelFeed::text() const {
  return fmt::format("The model takes {}{}.", form.text(), values ? "" : ": " + recipe.text(form));
}

std::size_t ModelFeed::block_rows() const {
  constexpr std::int64_t values_at_once = 1 << 21;
  return std::max<std::int64_t>(values_at_once / form.size(), 8 * thread_count());
}

InputHints input_hints(const PreprocessOptions& options, const Dataset& dataset) {
  InputHints hints{.layout = options.layout};
  if (const ImageStack* stack = common_stack(dataset.items)) {
    hints.width = stack->width;
    hints.height = stack->height;
  }
  if (dataset.features) hints.shape = {std::ssize(dataset.features->names)};
  if (options.input_size.empty()) return hints;
  const std::vector<std::string> sides = split_at(options.input_size, 'x');
  const auto side = [&](const std::string& text) {
    constexpr int longest = 4096;
    const double length = spelled_number(text).value_or(0);
    if (sides.size() > 2 || length < 1 || length > longest || length != std::floor(length))
      throw UsageError("--input-size is {}, but must be like 224 or 320x240", options.input_size);
    return static_cast<int>(length);
  };
  hints.width = side(sides.front());
  hints.height = side(sides.back());
  return hints;
}

ModelFeed make_feed(Dataset& dataset, const Predictor* classifier, const PreprocessOptions& options,
                    const DataOptions& data, const Progress& progress) {
  std::optional<TrainingInputs> inputs;
  if (classifier != nullptr) inputs = remake_training_inputs(dataset, data, classifier->metadata(), progress);
  if (!inputs && !dataset.features && data.features.empty())
    return picture_feed(dataset, classifier, options);
  if (options.changes_pixels()) {
    throw UsageError("the options for preprocessing do not apply: {}",
                     inputs ? "this model's file says how its inputs are made" : "the inputs are not images");
  }
  if (!inputs) inputs = read_training_inputs(dataset, data, {}, progress);
  if (dataset.items.empty()) report_skipped(dataset, progress);
  const InputForm form = classifier != nullptr ? classifier->input() : InputForm{inputs->shape};
  if (inputs->values.cols() != form.size())
    throw Error("the model takes {}, but each row of the data has {}", form.text(), inputs->values.cols());
  return {.items = dataset.items,
          .form = form,
          .columns = inputs->kind == "columns" ? dataset.features->names : std::vector<std::string>(),
          .values = std::move(inputs->values)};
}

ModelFeed ready_feed(ReadyInputs array, const Path& file, const InputForm& form) {
  ModelFeed feed{.form = form};
  feed.form.shape = array.shape;
  const auto given = without_ones(feed.form.shape);
  const auto wanted = without_ones(form.shape);
  const bool is_one_flat = given.size() == 1 || wanted.size() == 1;
  if (array.values.rows() == 0 || feed.form.size() != form.size() || (given != wanted && !is_one_flat)) {
    array.shape.insert(array.shape.begin(), array.values.rows());
    throw Error("{} has the shape ({}), but the model takes (N, {})", file.string(),
                fmt::join(array.shape, ", "), fmt::join(form.shape, ", "));
  }
  feed.items.resize(array.values.rows());
  for (int row = 0; row < std::ssize(feed.items); ++row) feed.items[row].source_row = row;
  feed.values = std::move(array.values);
  return feed;
}

}  // namespace fieldmark
