#include "fieldmark/encoder/packing.hpp"

#include <cstdint>
#include <cstring>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

using Bytes = Eigen::Matrix<std::int8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace

std::string pack_vector(const Eigen::Ref<const RowVector>& vector) {
  return {reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float)};
}

Matrix unpack_vectors(std::span<const std::string_view> packed) {
  if (packed.empty()) return {};
  Matrix vectors(packed.size(), packed.front().size() / sizeof(float));
  for (int row = 0; row < vectors.rows(); ++row) {
    if (packed[row].size() != vectors.cols() * sizeof(float)) throw Error("the vectors differ in length");
    std::memcpy(vectors.row(row).data(), packed[row].data(), packed[row].size());
  }
  return vectors;
}

// The first byte is the number of rows. Scales are not kept, since the rows have unit length.
std::string pack_regions(const Matrix& regions) {
  if (regions.rows() > UINT8_MAX)
    throw Error("an image has {} regions; the limit is {}", regions.rows(), UINT8_MAX);
  std::string packed(1 + regions.size(), static_cast<char>(regions.rows()));
  Eigen::Map<Bytes> bytes(reinterpret_cast<std::int8_t*>(&packed[1]), regions.rows(), regions.cols());
  for (int row = 0; row < regions.rows(); ++row) {
    const float scale = 127 / std::max(regions.row(row).cwiseAbs().maxCoeff(), 1e-6F);
    bytes.row(row) = (regions.row(row) * scale).array().rint().cast<std::int8_t>();
  }
  return packed;
}

Matrix unpack_regions(std::string_view packed) {
  const Eigen::Index rows = packed.empty() ? 0 : static_cast<std::uint8_t>(packed.front());
  if (rows == 0) return {};
  const auto* bytes = reinterpret_cast<const std::int8_t*>(&packed[1]);
  Matrix regions = Eigen::Map<const Bytes>(bytes, rows, (std::ssize(packed) - 1) / rows).cast<float>();
  normalize_rows(regions);
  return regions;
}

}  // namespace fieldmark
