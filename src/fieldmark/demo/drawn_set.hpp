#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"
#include "fieldmark/demo/traits.hpp"

namespace fieldmark {

struct DrawnSetOptions {
  std::uint64_t seed = 0;
  int classes = 6;
  int per_class = 48;
  bool hidden_kinds = true;   ///< One label covers two kinds of creature.
  bool tied_backdrop = true;  ///< Another always stands on a backdrop of its own.

  /// Throws a UsageError for a set that cannot be drawn.
  void check() const;
};

/// A class and the answers planted in it.
struct DrawnClass {
  std::string name;
  std::vector<Kind> kinds;     ///< Two where the label hides two kinds, else one.
  std::vector<Trait> planted;  ///< Two or three traits that all its images have and most other classes lack.
  Backdrop backdrop = Backdrop::meadow;

  /// Which of `kinds` an image shows. They take turns, so any first few images hold both.
  [[nodiscard]] int kind_of(int image) const { return image % static_cast<int>(kinds.size()); }

  /// An image's file, relative to the set's folder.
  [[nodiscard]] std::string path_of(int image) const { return name + "/" + std::to_string(image) + ".jpg"; }
};

/// The classes that `draw_set` draws. No two have the same traits, and each pair shares a colour.
std::vector<DrawnClass> plan_set(const DrawnSetOptions& options);

/// Writes `folder`/<class>/<n>.jpg, and the answers to `folder`/truth.json. An image depends only on the
/// seed, its place in the set, its kind and its backdrop.
void draw_set(const DrawnSetOptions& options, const Path& folder, const Progress& progress);

}  // namespace fieldmark
