#pragma once

#include <span>
#include <string>

#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

// How vectors are kept as bytes.

std::string pack_vector(const Eigen::Ref<const RowVector>& vector);

/// A row for each packed vector.
Matrix unpack_vectors(std::span<const std::string_view> packed);

/// Unit vectors at a byte a value, which keeps their cosines to about 0.001.
std::string pack_regions(const Matrix& regions);
Matrix unpack_regions(std::string_view packed);

}  // namespace fieldmark
