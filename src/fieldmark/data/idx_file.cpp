#include "fieldmark/data/idx_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cstdint>

// A file is two zero bytes, a byte for the type, one for the number of axes, their lengths, and the values.
// Numbers are big-endian.

namespace fieldmark {
namespace {

constexpr char byte_type = 0x08;
constexpr char short_type = 0x0B;
constexpr char int_type = 0x0C;
constexpr std::size_t most_bytes = std::size_t{4} << 30U;
constexpr std::size_t most_items = 10'000'000;
constexpr std::size_t piece_size = std::size_t{1} << 20U;

std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const unsigned char byte : bytes) number = (number << 8U) | byte;
  return number;
}

/// zlib passes a file that is not gzipped through as it is.
class Unzipper {
 public:
  explicit Unzipper(const Path& file) : file_(file), stream_(nullptr, gzclose) {
    const MappedFile readable(file);  // Says why not, and keeps zlib from waiting on a pipe.
    stream_.reset(gzopen(file.c_str(), "rbe"));
    if (!stream_) throw ReadError(file, "zlib cannot open it");
    gzbuffer(stream_.get(), piece_size / 4);
  }

  /// Up to `size` bytes. Memory is touched only as they arrive, so a false header costs little.
  std::string take_up_to(std::size_t size) {
    std::string bytes;
    bytes.reserve(std::min(size, 256 * piece_size));
    for (bool more = true; more && bytes.size() < size;) {
      const std::size_t start = bytes.size();
      const std::size_t wanted = std::min(piece_size, size - start);
      bytes.resize(start + wanted);
      const int got = gzread(stream_.get(), &bytes[start], wanted);
      int status = Z_OK;
      gzerror(stream_.get(), &status);
      if (status != Z_OK) throw ReadError(file_, "the gzip file is cut short or damaged");
      bytes.resize(start + got);
      more = bytes.size() == start + wanted;
    }
    return bytes;
  }

  std::string take(std::size_t size) {
    std::string bytes = take_up_to(size);
    if (bytes.size() < size) throw ReadError(file_, "the file is cut short");
    return bytes;
  }

 private:
  Path file_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> stream_;
};

struct IdxArray {
  std::size_t value_size = 1;
  std::vector<std::size_t> shape;
  std::string values;

  [[nodiscard]] std::string lengths() const { return fmt::to_string(fmt::join(shape, " x ")); }
};

std::size_t value_size_of(char type, const Path& file) {
  if (type == byte_type) return 1;
  if (type == short_type) return 2;
  if (type == int_type) return 4;
  throw ReadError(file, "its values are not unsigned bytes or whole numbers");
}

void check_images(const IdxArray& array, const Path& file) {
  const std::size_t channels = array.shape.size() > 3 ? array.shape[3] : 1;
  if (array.value_size != 1 || array.shape.size() < 3 || (channels != 1 && channels != 3))
    throw ReadError(
        file,
        fmt::format("it holds {} values, and images are count x height x width bytes, with 1 or 3 channels",
                    array.lengths()));
}

void check_labels(const IdxArray& array, const Path& file) {
  constexpr std::size_t most_columns = 16;
  if (array.shape.size() > 2 || (array.shape.size() == 2 && array.shape[1] > most_columns))
    throw ReadError(file, fmt::format("it holds {} values, which are not labels", array.lengths()));
}

/// `check` sees the array before its values are unpacked.
IdxArray read_idx(const Path& file, void (*check)(const IdxArray&, const Path&)) {
  Unzipper stream(file);
  const std::string magic = stream.take(4);
  if (magic[0] != 0 || magic[1] != 0 || magic[3] < 1 || magic[3] > 4)
    throw ReadError(file, "it is not an IDX file");
  IdxArray array{value_size_of(magic[2], file), std::vector<std::size_t>(magic[3])};
  for (std::size_t& length : array.shape) length = big_endian(stream.take(4));
  if (std::ranges::count(array.shape, 0) > 0)
    throw ReadError(file, fmt::format("its {} array is empty", array.lengths()));
  std::size_t size = array.value_size;
  for (const std::size_t length : array.shape) {
    if (length > most_items || length > most_bytes / size)
      throw ReadError(file, fmt::format("it claims {} values, and the limits are 10 million images and 4 GB",
                                        array.lengths()));
    size *= length;
  }
  check(array, file);
  array.values = stream.take(size);
  // Reading on to the end also makes zlib compare the checksum.
  if (!stream.take_up_to(1).empty())
    throw ReadError(file, fmt::format("it holds more than its {} values", array.lengths()));
  return array;
}

}  // namespace

std::shared_ptr<const ImageStack> read_image_stack(const Path& file) {
  IdxArray array = read_idx(file, check_images);
  const auto length = [&](std::size_t axis) {
    return axis < array.shape.size() ? static_cast<int>(array.shape[axis]) : 1;
  };
  return std::make_shared<const ImageStack>(
      ImageStack{absolute(file), length(0), length(1), length(2), length(3), std::move(array.values)});
}

std::vector<int> read_idx_labels(const Path& file) {
  const IdxArray array = read_idx(file, check_labels);
  const std::size_t step = array.values.size() / array.shape[0];
  std::vector<int> labels(array.shape[0]);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const std::uint32_t bits =
        big_endian(std::string_view(array.values).substr(row * step, array.value_size));
    labels[row] = array.value_size == 2 ? static_cast<std::int16_t>(bits) : static_cast<int>(bits);
  }
  return labels;
}

}  // namespace fieldmark
