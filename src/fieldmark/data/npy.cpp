#include "fieldmark/data/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

#include "fieldmark/base/error.hpp"

// The format is that of numpy.lib.format: a magic string, a version, a length, a Python dict, the values.

namespace fieldmark {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_header_bytes = 65'535;
constexpr std::size_t alignment = 64;

struct Header {
  std::string_view type;  ///< Such as "f4".
  bool big_endian = false;
  bool column_major = false;
  std::vector<std::size_t> shape;
};

/// Removes the first `count` bytes and gives them.
std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw Error("the file is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

template <typename Number>
Number number_at(const char* start, bool big_endian = false) {
  std::array<char, sizeof(Number)> bytes{};
  std::memcpy(bytes.data(), start, sizeof(Number));
  if (big_endian) std::ranges::reverse(bytes);
  return std::bit_cast<Number>(bytes);
}

std::string_view take_dict(std::string_view& bytes) {
  if (!bytes.starts_with(magic)) throw Error("it is not a .npy file; write one array with numpy.save");
  const int version = static_cast<unsigned char>(take_bytes(bytes, magic.size() + 2)[magic.size()]);
  if (version < 1 || version > 3) throw Error("its .npy version is {}, and 1 to 3 can be read", version);
  const std::size_t size = version == 1 ? number_at<std::uint16_t>(take_bytes(bytes, 2).data())
                                        : number_at<std::uint32_t>(take_bytes(bytes, 4).data());
  if (size > most_header_bytes)
    throw Error("its header has {} bytes, and the limit is {}", size, most_header_bytes);
  return take_bytes(bytes, size);
}

std::string_view skip(std::string_view text, std::string_view letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

/// The dict's text from the value of `key` on.
std::string_view value_of(std::string_view dict, std::string_view key) {
  const std::size_t start = dict.find(key);
  if (start == std::string_view::npos) throw Error("its header has no {}", key);
  return skip(dict.substr(start + key.size()), "'\": ");
}

std::vector<std::size_t> parse_shape(std::string_view text) {
  std::vector<std::size_t> shape;
  // Python 2 wrote an L after each length.
  for (text = skip(text, "( "); !text.starts_with(')'); text = skip(text, "L, ")) {
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (failure != std::errc()) throw Error("the shape in its header is damaged");
    text.remove_prefix(end - text.data());
  }
  return shape;
}

Header parse_header(std::string_view dict) {
  const std::string_view described = value_of(dict, "descr");
  const std::string_view type = skip(described, "<>|=");
  const std::string_view order = value_of(dict, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False"))
    throw Error("the order in its header is damaged");
  return {type.substr(0, type.find_first_of("'\"")), described.starts_with('>'), order.starts_with("True"),
          parse_shape(value_of(dict, "shape"))};
}

/// Comes before any allocation, so that a header cannot ask for more memory than its file could fill.
void check_shape(const std::vector<std::size_t>& shape, std::size_t value_size, std::size_t bytes) {
  if (shape.size() != 2)
    throw Error("it holds a {}-D array, and a 2-D one is needed, with a row for each image", shape.size());
  if (shape[0] == 0 || shape[1] == 0) throw Error("its {} x {} array is empty", shape[0], shape[1]);
  if (shape[0] > bytes / value_size / shape[1])
    throw Error("the file is cut short of its {} x {} values", shape[0], shape[1]);
  if (shape[0] * shape[1] * value_size < bytes)
    throw Error("it holds more than its {} x {} values; write one array to a file", shape[0], shape[1]);
}

/// Hands back the pages of the file after each block of rows, or they would double the memory in use.
template <typename Number>
Matrix convert(const Header& header, std::string_view bytes) {
  constexpr std::size_t block = 4096;
  check_shape(header.shape, sizeof(Number), bytes.size());
  const std::size_t rows = header.shape[0];
  const std::size_t columns = header.shape[1];
  Matrix matrix(rows, columns);
  float* next = matrix.data();
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t index = header.column_major ? column * rows + row : row * columns + column;
      *next++ =
          static_cast<float>(number_at<Number>(bytes.data() + index * sizeof(Number), header.big_endian));
    }
    if (row % block == block - 1) MappedFile::release(bytes);
  }
  return matrix;
}

Matrix parse_npy(std::string_view bytes) {
  using Convert = Matrix (*)(const Header&, std::string_view);
  constexpr auto types = std::to_array<std::pair<std::string_view, Convert>>({{"f2", convert<Eigen::half>},
                                                                              {"f4", convert<float>},
                                                                              {"f8", convert<double>},
                                                                              {"i1", convert<std::int8_t>},
                                                                              {"i2", convert<std::int16_t>},
                                                                              {"i4", convert<std::int32_t>},
                                                                              {"i8", convert<std::int64_t>},
                                                                              {"u1", convert<std::uint8_t>},
                                                                              {"u2", convert<std::uint16_t>},
                                                                              {"u4", convert<std::uint32_t>},
                                                                              {"u8", convert<std::uint64_t>},
                                                                              {"b1", convert<std::uint8_t>}});
  const Header header = parse_header(take_dict(bytes));
  for (const auto& [type, read] : types) {
    if (type == header.type) return read(header, bytes);
  }
  throw Error("its values are not plain floats or integers; save them with astype(\"float32\")");
}

void check_finite(const Matrix& matrix) {
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    if (!matrix.row(row).allFinite())
      throw Error("row {} (counting from 0) holds {}", row,
                  matrix.row(row).hasNaN() ? "NaN" : "a value that is infinite, or too large for float32");
  }
}

}  // namespace

Matrix read_npy(const Path& file) {
  const MappedFile mapped(file);
  try {
    Matrix matrix = parse_npy(mapped.bytes());
    check_finite(matrix);
    return matrix;
  } catch (const Error& failure) {
    throw Error("cannot read {}: {}", file.string(), failure.what());
  }
}

void write_npy(const Path& file, const Matrix& matrix) {
  // Any two lengths fit in a header of this size, which also leaves the values aligned.
  constexpr std::size_t dict_size = 2 * alignment - magic.size() - 4;
  const std::string dict = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                       matrix.rows(), matrix.cols());
  constexpr std::array<char, 4> version_and_size{1, 0, dict_size, 0};
  write_file(file, {magic,
                    {version_and_size.data(), version_and_size.size()},
                    fmt::format("{:<{}}\n", dict, dict_size - 1),
                    {reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(float)}});
}

}  // namespace fieldmark
