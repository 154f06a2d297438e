#include "fieldmark/runtime/safetensors.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "fieldmark/base/json.hpp"

namespace fieldmark {
namespace {

constexpr std::uint64_t header_limit = 100'000'000;  // The format's own limit, in bytes.

/// Bytes per value, or 0 for a type that is not read.
std::size_t value_size(const std::string& type) {
  if (type == "F32") return 4;
  return type == "F16" || type == "BF16" ? 2 : 0;
}

template <typename Stored>
void widen(std::string_view bytes, float* values) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Stored)) {
    Stored value;
    std::memcpy(static_cast<void*>(&value), &bytes[offset],
                sizeof(Stored));  // The file promises no alignment.
    *values++ = static_cast<float>(value);
  }
}

void to_floats(const std::string& type, std::string_view bytes, float* values) {
  if (type == "F16") return widen<Eigen::half>(bytes, values);
  if (type == "BF16") return widen<Eigen::bfloat16>(bytes, values);
  std::memcpy(values, bytes.data(), bytes.size());
}

bool fills(const Shape& shape, std::size_t size, std::string_view bytes) {
  for (const auto extent : shape) {
    if (extent <= 0 || __builtin_mul_overflow(size, extent, &size)) return false;
  }
  return size == bytes.size();
}

}  // namespace

Safetensors::Safetensors(const Path& file) : file_(file), mapped_(file) {
  std::string_view rest = mapped_.bytes();
  std::uint64_t header_size = header_limit;
  if (rest.size() >= sizeof(header_size)) std::memcpy(&header_size, rest.data(), sizeof(header_size));
  if (header_size >= header_limit || header_size + sizeof(header_size) > rest.size()) {
    throw Error("{} is not a safetensors file, or is cut short", file.string());
  }
  rest.remove_prefix(sizeof(header_size));
  const std::string_view data = rest.substr(header_size);
  parse_json(rest.substr(0, header_size), file.string(), [&](const Json& header) {
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") continue;
      const std::uint64_t begin = entry.at("data_offsets").at(0);
      const std::uint64_t end = entry.at("data_offsets").at(1);
      if (begin > end || end > data.size()) {
        throw Error("{} is cut short: it ends before the tensor {}", file.string(), name);
      }
      entries_[name] = {entry.at("dtype"), entry.at("shape"), data.substr(begin, end - begin)};
    }
  });
}

const Safetensors::Entry& Safetensors::find(const std::string& name, const Shape& shape) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw Error("{} has no tensor named {}", file_.string(), name);
  const Entry& entry = found->second;
  if (entry.shape != shape) {
    throw Error("{}: {} has the shape {}, but the model's config implies {}", file_.string(), name,
                entry.shape, shape);
  }
  if (value_size(entry.type) == 0) {
    throw Error("{}: {} holds {}, but F32, F16 or BF16 is needed", file_.string(), name, entry.type);
  }
  if (!fills(shape, value_size(entry.type), entry.bytes)) {
    throw Error("{}: the size of {} does not fit its shape", file_.string(), name);
  }
  return entry;
}

Matrix Safetensors::read(const std::string& name, const Shape& shape) const {
  const Entry& entry = find(name, shape);
  const Eigen::Index rows = shape.size() > 1 ? shape.front() : 1;
  Matrix values(rows, static_cast<Eigen::Index>(entry.bytes.size() / value_size(entry.type)) / rows);
  to_floats(entry.type, entry.bytes, values.data());
  MappedFile::release(entry.bytes);
  return values;
}

Matrix Safetensors::read_rows(const std::string& name, const Shape& shape, std::span<const int> rows) const {
  const Entry& entry = find(name, shape);
  const std::size_t row_size = entry.bytes.size() / shape.front();
  Matrix values(std::ssize(rows), shape.back());
  for (Eigen::Index index = 0; index < values.rows(); ++index) {
    if (rows[index] < 0 || rows[index] >= shape.front()) {
      throw Error("{}: {} has no row {}", file_.string(), name, rows[index]);
    }
    to_floats(entry.type, entry.bytes.substr(rows[index] * row_size, row_size), &values(index, 0));
  }
  return values;
}

}  // namespace fieldmark
