#include "fieldmark/encoder/encoder.hpp"

#include <algorithm>
#include <array>

#include "fieldmark/base/error.hpp"

namespace fieldmark {
namespace {

constexpr std::array<std::string_view, 3> precision_names{"fast", "exact", "faster"};

}  // namespace

std::string_view name_of(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

Precision precision_named(const std::string& name) {
  const auto* found = std::ranges::find(precision_names, name);
  if (found == precision_names.end())
    throw Error(R"(the precision is "{}", but must be faster, fast or exact)", name);
  return static_cast<Precision>(found - precision_names.begin());
}

}  // namespace fieldmark
