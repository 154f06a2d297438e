#pragma once

#include <string>
#include <vector>

#include "fieldmark/marks/senses.hpp"

namespace fieldmark {

/// Finds the parts of one subject among the regions of its images.
class PartFinder {
 public:
  PartFinder(const std::string& subject, const std::vector<std::string>& parts, const EmbedPhrases& embed);

  /// A unit vector for each part, then one for the whole subject and one for the background. Each is a mean
  /// of `regions`, weighted by how much they look like it.
  [[nodiscard]] Matrix find(const Matrix& regions) const;

 private:
  Matrix prompts_;  ///< In the same order.
};

}  // namespace fieldmark
