#include "fieldmark/study/models/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fieldmark/base/blocks.hpp"
#include "fieldmark/model/class_order.hpp"
#include "fieldmark/model/word_lists.hpp"
#include "fieldmark/study/models/pass.hpp"

namespace fieldmark {
namespace {

/// Another way to prepare the images, and the options that ask for it.
struct Alternative {
  std::string options;
  PixelRecipe recipe;
};

std::vector<Alternative> alternatives_to(const PixelRecipe& given, const InputForm& form) {
  std::vector<const char*> presets{"unit", "raw", "inception", "mnist"};
  if (form.channels == 3) presets = {"imagenet", "inception", "unit", "raw", "caffe"};
  // It is so near to imagenet that on a larger input it would be named by luck.
  if (form.channels == 3 && form.width <= 64) presets.push_back("cifar");
  std::vector<Alternative> alternatives;
  if (form.channels == 3 && given.preset != "caffe") {
    alternatives.push_back({given.bgr ? "no --bgr" : "--bgr", given});
    alternatives.back().recipe.bgr = !given.bgr;
  }
  for (const char* preset : presets) {
    PixelRecipe recipe = preset_recipe(preset, form);
    recipe.upright = given.upright;
    if (recipe != given) alternatives.push_back({fmt::format("--preprocess {} alone", preset), recipe});
  }

  return alternatives;
}

/// Whether the model is right on each of these places in the trial, with images prepared by `recipe`.
std::vector<bool> right_with(const ModelTrial& trial, const PixelRecipe& recipe, const Rows& places) {
  const ModelFeed feed{
      .items = take(trial.feed->items, take(trial.rows, places)), .form = trial.feed->form, .recipe = recipe};
  Answers answers{take(trial.answers.classes, places)};
  const Rows all = all_rows(places.size());
  for (const auto rows : blocks_of(all, feed.block_rows())) {
    const std::vector<int> outputs = top_outputs(trial.classifier->logits(feed.read(rows).values));
    answers.predicted.insert(answers.predicted.end(), outputs.begin(), outputs.end());
  }
  return answers.right_under(trial.outputs);
}

/// Any change mends some images by luck. This sets those against the right ones that it breaks, on a few.
bool may_gain(const ModelTrial& trial, const PixelRecipe& recipe, double mended,
              const std::vector<bool>& right) {
  constexpr std::size_t screened = 32;
  constexpr double least_gain = 0.03;
  Rows places = all_rows(right.size());
  std::erase_if(places, [&](int place) { return !right[place]; });
  if (trial.feed->form.is_heavy()) places.resize(std::min(places.size(), screened));
  const double accuracy = share_right(right);
  const double kept = share_right(right_with(trial, recipe, places));
  return (accuracy * kept) + ((1 - accuracy) * mended) >= accuracy + least_gain;
}

/// Each alternative costs a pass of the model, so it is first tried on a few of the images that are wrong.
std::string better_preprocessing(const ModelTrial& trial) {
  constexpr std::size_t screened = 20;
  constexpr double least_mended = 0.25;
  const std::vector<bool> right = trial.answers.right_under(trial.outputs);
  Rows wrong = all_rows(right.size());
  std::erase_if(wrong, [&](int place) { return right[place]; });
  if (trial.feed->values || share_right(right) > 0.95 || wrong.size() < 10) return "";
  if (trial.feed->form.is_heavy()) wrong.resize(std::min(wrong.size(), screened));

  Alternative best;
  double most_mended = 0;
  for (Alternative& alternative : alternatives_to(trial.feed->recipe, trial.feed->form)) {
    const double mended = share_right(right_with(trial, alternative.recipe, wrong));
    if (mended <= most_mended) continue;
    most_mended = mended;
    best = std::move(alternative);
  }
  if (most_mended < least_mended || !may_gain(trial, best.recipe, most_mended, right)) return "";
  const std::vector<bool> after = right_with(trial, best.recipe, all_rows(right.size()));
  if (!is_clear_gain(right, after)) return "";
  return fmt::format("The preprocessing looks wrong: with {} it is right on {:.1f}% of them.", best.options,
                     100 * share_right(after));
}

std::string order_option(const ModelTrial& trial, const std::vector<int>& outputs) {
  std::vector<std::string> names(trial.classifier->class_count());
  std::vector<std::string> moves;
  for (std::size_t label = 0; label < outputs.size(); ++label) {
    if (outputs[label] < 0) continue;
    names[outputs[label]] = trial.classes[label];
    if (outputs[label] != trial.outputs[label])
      moves.push_back(fmt::format("{} is output {}", trial.classes[label], outputs[label]));
  }
  if (names == trial.classes) return "--class-order sorted";
  if (names == in_natural_order(trial.classes)) return "--class-order natural";
  constexpr std::size_t most_typed = 40;
  const auto is_awkward = [](const std::string& name) {
    return name.find_first_of(",'") != std::string::npos;
  };
  if (names.size() <= most_typed && std::ranges::none_of(names, is_awkward))
    return fmt::format("--class-order '{}'", fmt::join(names, ","));
  return fmt::format("a --class-order file by which {}", first_few(moves, 5));
}

std::string better_order(const ModelTrial& trial) {
  const int count = trial.classifier->class_count();
  const auto outputs = better_outputs(trial.answers, trial.classes, trial.outputs, count);
  if (!outputs) return "";
  return fmt::format("{}: with {} it is right on {:.1f}% of them.",
                     std::ssize(trial.classes) == count
                         ? "The labels look permuted"
                         : "The labels look shifted, as by a missing or an extra class folder",
                     order_option(trial, *outputs), 100 * share_right(trial.answers.right_under(*outputs)));
}

}  // namespace

std::string likely_mistake(const ModelTrial& trial) {
  if (std::string advice = better_order(trial); !advice.empty()) return advice;
  if (std::ranges::max(trial.outputs) < 0) return "";
  if (std::string advice = better_preprocessing(trial); !advice.empty()) return advice;
  if (!is_near_chance(trial.answers, trial.outputs)) return "";
  return fmt::format(
      "That is little better than guessing. Check {}, and the order of its classes (--class-order).",
      trial.feed->values ? "that the values have the order and scale that it was trained on"
                         : "how its images were prepared (--preprocess, --mean, --std, --layout)");
}

}  // namespace fieldmark
