#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fieldmark {

enum class InputLayout : std::uint8_t { flat, channels_first, channels_last };

/// What the user or the data says of a model's input, for a file that leaves it open.
struct InputHints {
  std::string layout = "auto";  ///< Or "channels-first" or "channels-last".
  int width = 0;                ///< 0 where it is not known.
  int height = 0;
  std::vector<std::int64_t> shape;  ///< Of ready inputs, without the batch axis; else empty.
};

/// One input of a model.
struct InputForm {
  std::vector<std::int64_t> shape;  ///< Without the batch axis.
  InputLayout layout = InputLayout::flat;
  int channels = 0;  ///< These three are 0 for a flat input.
  int height = 0;
  int width = 0;
  bool is_bytes = false;  ///< Whether the file declares uint8.

  [[nodiscard]] bool is_picture() const { return layout != InputLayout::flat; }

  /// How many values it has.
  [[nodiscard]] std::int64_t size() const;

  /// Whether it is so large that a model spends milliseconds on each.
  [[nodiscard]] bool is_heavy() const { return size() > 10'000; }

  /// "224 x 224 pixels in 3 channels, channels first", or "30 values".
  [[nodiscard]] std::string text() const;
};

/// `declared` is the input's shape in the file, without the batch axis and with -1 for each open extent.
InputForm input_form(std::vector<std::int64_t> declared, const InputHints& hints);

/// A flat input as the picture that it holds: of the hinted size or else square, in grey or in colour. It
/// stays flat where none fits.
InputForm as_picture(InputForm form, const InputHints& hints);

/// As bytes for a worker, and back.
std::string packed_form(const InputForm& form);
InputForm unpacked_form(std::string_view bytes);

}  // namespace fieldmark
