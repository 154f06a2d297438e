#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

using Shape = std::vector<std::int64_t>;

/// The float tensors of a safetensors file. A tensor is read as a matrix with its first axis as the rows.
class Safetensors {
 public:
  explicit Safetensors(const Path& file);

  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }

  /// The tensor, which must have this shape. A vector comes as one row.
  [[nodiscard]] Matrix read(const std::string& name, const Shape& shape) const;

  /// Some rows of a tensor with two axes, without paging in the rest.
  [[nodiscard]] Matrix read_rows(const std::string& name, const Shape& shape,
                                 std::span<const int> rows) const;

 private:
  struct Entry {
    std::string type;
    Shape shape;
    std::string_view bytes;
  };

  [[nodiscard]] const Entry& find(const std::string& name, const Shape& shape) const;

  Path file_;
  MappedFile mapped_;
  std::map<std::string, Entry> entries_;
};

}  // namespace fieldmark
