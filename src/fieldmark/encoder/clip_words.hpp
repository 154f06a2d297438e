#pragma once

#include <memory>
#include <string>
#include <vector>

namespace fieldmark {

/// Cleans text as CLIP's reference tokenizers do, and splits it into the words within which bytes are merged.
class ClipWords {
 public:
  /// With `mends`, text is also repaired as in open_clip: curly quotes, ligatures, wide forms, control
  /// characters and the common HTML entities.
  explicit ClipWords(bool mends);

  /// `text` is valid UTF-8. May be called from several threads.
  [[nodiscard]] std::vector<std::string> split(const std::string& text) const;

 private:
  struct Patterns;

  [[nodiscard]] std::string mended(std::string text) const;

  bool mends_;
  std::shared_ptr<const Patterns> patterns_;
};

}  // namespace fieldmark
