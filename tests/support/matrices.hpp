#pragma once

#include "fieldmark/base/matrix.hpp"
#include "fieldmark/base/random.hpp"

namespace fieldmark {

inline Matrix normal_matrix(Eigen::Index rows, Eigen::Index columns, Random& random) {
  Matrix matrix(rows, columns);
  for (float& value : std::span(matrix.data(), matrix.size())) value = static_cast<float>(random.normal());
  return matrix;
}

}  // namespace fieldmark
