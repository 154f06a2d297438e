#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// A unit vector for each phrase.
using EmbedPhrases = std::function<Matrix(std::span<const std::string>)>;

/// For each of some rows, a unit vector per cell of a square grid over its image. Empty where there are none.
using EmbedRegions = std::function<std::vector<Matrix>(std::span<const int>)>;

/// All that the search knows of the encoder.
struct Senses {
  EmbedPhrases phrases;
  EmbedRegions regions;  ///< May be unset.
};

}  // namespace fieldmark
