#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/matrix.hpp"

namespace fieldmark {

/// Values end to end, for another process of the same version. They are read in the order written.
class ParcelWriter {
 public:
  /// A number, an enumerator, or a struct of those.
  template <typename Value>
    requires std::is_trivially_copyable_v<Value>
  ParcelWriter& value(const Value& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  /// Any bytes.
  ParcelWriter& text(std::string_view text) {
    value<std::uint64_t>(text.size()).bytes_.append(text);
    return *this;
  }

  ParcelWriter& matrix(const Matrix& matrix) {
    value<std::int64_t>(matrix.rows()).value<std::int64_t>(matrix.cols());
    return text({reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(float)});
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  std::string finish() { return std::exchange(bytes_, {}); }

 private:
  std::string bytes_;
};

/// Reads what a `ParcelWriter` wrote. The bytes must outlive it, and each text that it gives.
class ParcelReader {
 public:
  explicit ParcelReader(std::string_view bytes) : rest_(bytes) {}

  template <typename Value>
    requires std::is_trivially_copyable_v<Value>
  Value value() {
    Value value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::string_view text() { return take(value<std::uint64_t>()); }

  Matrix matrix() {
    const auto rows = value<std::int64_t>();
    const auto columns = value<std::int64_t>();
    const std::string_view values = text();
    require(rows >= 0 && columns >= 0 && values.size() == sizeof(float) * rows * columns);
    Matrix matrix(rows, columns);
    values.copy(reinterpret_cast<char*>(matrix.data()), values.size());
    return matrix;
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  static void require(bool is_sound) {
    if (!is_sound) throw Error("a message between this machine and a worker is damaged");
  }

  std::string_view take(std::size_t size) {
    require(size <= rest_.size());
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view rest_;
};

}  // namespace fieldmark
