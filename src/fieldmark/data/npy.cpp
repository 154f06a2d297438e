#include "fieldmark/data/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <utility>

#include "fieldmark/base/error.hpp"

// The format is that of numpy.lib.format: a magic string, a version, a length, a Python dict, the values.

namespace fieldmark {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_header_bytes = 65'535;
constexpr std::size_t most_values = 10'000'000'000;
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

Header take_header(std::string_view& bytes, bool any_rank) {
  Header header = parse_header(take_dict(bytes));
  if (!any_rank && header.shape.size() != 2)
    throw Error("it holds a {}-D array, and a 2-D one is needed, with a row for each image",
                header.shape.size());
  if (header.shape.empty()) throw Error("it holds one number, and an array is needed");
  return header;
}

/// Comes before any allocation, so that a header cannot ask for more memory than its file could fill. Gives
/// the number of values.
std::size_t checked_size(const std::vector<std::size_t>& shape, std::size_t value_size, std::size_t bytes) {
  const std::string lengths = fmt::to_string(fmt::join(shape, " x "));
  if (std::ranges::count(shape, 0) > 0) throw Error("its {} array is empty", lengths);
  std::size_t size = 1;
  for (const std::size_t length : shape) {
    if (length > bytes / value_size / size) throw Error("the file is cut short of its {} values", lengths);
    size *= length;
  }
  if (size > most_values) throw Error("it has {} values, and the limit is 10 billion", lengths);
  if (size * value_size < bytes)
    throw Error("it holds more than its {} values; write one array to a file", lengths);
  return size;
}

/// Where each value of the first row lies in the file, counted in values.
std::vector<std::size_t> places_in_row(const Header& header, std::size_t columns) {
  std::vector<std::size_t> places(columns);
  for (std::size_t column = 0; column < columns; ++column) {
    if (!header.column_major) {
      places[column] = column;
      continue;
    }
    std::size_t rest = column;
    for (std::size_t axis = header.shape.size() - 1; axis > 0; rest /= header.shape[axis--])
      places[column] = (places[column] + rest % header.shape[axis]) * header.shape[axis - 1];
  }
  return places;
}

/// Hands back the pages of the file after each block of values, or they would double the memory in use.
template <typename Number>
Matrix convert(const Header& header, std::string_view bytes) {
  constexpr std::size_t block_values = std::size_t{1} << 22U;
  const std::size_t size = checked_size(header.shape, sizeof(Number), bytes.size());
  const std::size_t rows = header.shape[0];
  const std::size_t columns = size / rows;
  const std::size_t block = header.column_major ? 4096 : 1 + block_values / columns;
  const std::vector<std::size_t> places = places_in_row(header, columns);
  Matrix matrix(rows, columns);
  float* next = matrix.data();
  for (std::size_t row = 0; row < rows; ++row) {
    const char* start = bytes.data() + row * (header.column_major ? 1 : columns) * sizeof(Number);
    for (const std::size_t place : places)
      *next++ = static_cast<float>(number_at<Number>(start + place * sizeof(Number), header.big_endian));
    if (row % block == block - 1) MappedFile::release(bytes);
  }
  return matrix;
}

NpyArray parse_npy(std::string_view bytes, bool any_rank) {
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
  const Header header = take_header(bytes, any_rank);
  for (const auto& [type, read] : types) {
    if (type == header.type)
      return {{header.shape.begin(), header.shape.end()}, read(header, bytes), type == "u1"};
  }
  throw Error("its values are not plain floats or integers; save them with astype(\"float32\")");
}

/// Puts the file's name before any failure of `read`.
auto read_mapped(const Path& file, const auto& read) {
  const MappedFile mapped(file);
  try {
    return read(mapped.bytes());
  } catch (const Error& failure) {
    throw ReadError(file, failure.what());
  }
}

NpyArray read_checked(const Path& file, bool any_rank) {
  return read_mapped(file, [&](std::string_view bytes) {
    NpyArray array = parse_npy(bytes, any_rank);
    check_finite(array.values);
    return array;
  });
}

/// Its size does not depend on `rows`, so it can be written again once they are known.
std::string header_for(std::int64_t rows, const std::vector<std::int64_t>& row_shape) {
  const auto dict_for = [&](std::int64_t count) {
    return fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({},{}{}), }}", count,
                       row_shape.empty() ? "" : " ", fmt::join(row_shape, ", "));
  };
  constexpr std::size_t lead = magic.size() + 4;
  const std::size_t size = ((lead + dict_for(INT64_MAX).size()) / alignment + 1) * alignment - lead;
  const std::array<char, 4> version_and_size{1, 0, static_cast<char>(size % 256),
                                             static_cast<char>(size / 256)};
  return fmt::format("{}{}{:<{}}\n", magic, fmt::join(version_and_size, ""), dict_for(rows), size - 1);
}

}  // namespace

Matrix read_npy(const Path& file) { return read_checked(file, false).values; }

std::int64_t count_npy_rows(const Path& file) {
  return read_mapped(file, [](std::string_view bytes) {
    return static_cast<std::int64_t>(take_header(bytes, false).shape[0]);
  });
}

NpyArray read_npy_array(const Path& file) { return read_checked(file, true); }

void check_finite(const MatrixView& matrix) {
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    if (!matrix.row(row).allFinite())
      throw Error("row {} (counting from 0) holds {}", row,
                  matrix.row(row).hasNaN() ? "NaN" : "a value that is infinite, or too large for float32");
  }
}

void write_npy(const Path& file, const MatrixView& matrix) {
  if (matrix.rows() > 1 && matrix.outerStride() != matrix.cols()) return write_npy(file, Matrix(matrix));
  write_file(file, {header_for(matrix.rows(), {matrix.cols()}),
                    {reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(float)}});
}

NpyWriter::NpyWriter(Path file, std::vector<std::int64_t> row_shape)
    : file_(std::move(file)), staging_(file_), row_shape_(std::move(row_shape)) {
  const Path staged = staging_.stage();
  write_file(staged, header_for(0, row_shape_));
  stream_.open(staged, std::ios::binary | std::ios::in | std::ios::ate);
}

void NpyWriter::append(const MatrixView& rows) {
  std::int64_t size = 1;
  for (const std::int64_t length : row_shape_) size *= length;
  if (rows.cols() != size)
    throw Error("cannot write {}: a row has {} values in place of {}", file_.string(), rows.cols(), size);
  for (Eigen::Index row = 0; row < rows.rows(); ++row)
    stream_.write(reinterpret_cast<const char*>(rows.row(row).data()), size * std::int64_t{sizeof(float)});
  rows_ += rows.rows();
  check_stream();
}

void NpyWriter::finish() {
  stream_.seekp(0) << header_for(rows_, row_shape_);
  stream_.close();
  check_stream();
  staging_.commit();
}

void NpyWriter::check_stream() const {
  if (!stream_) throw write_failure(file_, {errno, std::generic_category()});
}

}  // namespace fieldmark
