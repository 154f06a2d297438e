#pragma once

#include <optional>
#include <span>

#include "fieldmark/model/pixel_recipe.hpp"
#include "fieldmark/model/predictor.hpp"
#include "fieldmark/study/models/options.hpp"

namespace fieldmark {

/// Where a model's input lies in an image.
struct InputFrame {
  CropRegion region;
  int orientation = 1;  ///< The EXIF orientation that was not applied.
};

/// Some items as a model's inputs, a row each.
struct FedBlock {
  Matrix values;
  std::vector<InputFrame> frames;
  std::vector<std::string> failures;  ///< Why an item could not be read, which leaves it zeros; else "".
};

/// Gives items to a model: from a matrix, or from their pictures, which are decoded only as they are asked
/// for.
struct ModelFeed {
  std::vector<Item> items;
  InputForm form;
  std::vector<std::string> columns;    ///< For a table, the name of each value.
  std::optional<SharedMatrix> values;  ///< A row per item; unset for pictures.
  PixelRecipe recipe;

  [[nodiscard]] FedBlock try_read(std::span<const int> rows) const;

  /// The same for items that could be read before, where a failure stops the job.
  [[nodiscard]] FedBlock read(std::span<const int> rows) const;

  /// A sentence on what the model is given, for the user to check.
  [[nodiscard]] std::string text() const;

  /// How many rows to ask for at a time.
  [[nodiscard]] std::size_t block_rows() const;
};

/// What the options and the data say of the size and layout of a model's input.
InputHints input_hints(const PreprocessOptions& options, const Dataset& dataset);

/// The inputs that `classifier` takes from these items. Items that are found to be unreadable on the way move
/// to `skipped`. Pictures are not opened yet. With no classifier, the data and the options decide the form.
ModelFeed make_feed(Dataset& dataset, const Predictor* classifier, const PreprocessOptions& options,
                    const DataOptions& data, const Progress& progress);

/// The inputs for `form` in `array`, which came from `file`, with an unlabelled item for each. The feed's
/// form has the array's shape.
ModelFeed ready_feed(ReadyInputs array, const Path& file, const InputForm& form);

}  // namespace fieldmark
