#pragma once

#include <string>
#include <vector>

#include "fieldmark/study/inputs/inputs.hpp"
#include "fieldmark/subclass/confounds.hpp"

namespace fieldmark {

/// What a covariate is, for people.
struct CovariateName {
  std::string source;  ///< "column", "folder", "size", "camera" or "date".
  std::string name;
  std::vector<std::string> categories;  ///< By number; empty for a numeric covariate.
  bool is_private = false;              ///< Its values are EXIF data, which no run may hold.

  /// A value in words; "" where it is private or unknown.
  [[nodiscard]] std::string text_of(double value) const;
};

struct Covariates {
  std::vector<Covariate> values;
  std::vector<CovariateName> names;
};

/// All that is known about each image besides what it shows: the user's columns, its folder, size, camera and
/// date. Only the files of `rows` are opened.
Covariates gather_covariates(const Inputs& inputs, const Rows& rows);

}  // namespace fieldmark
