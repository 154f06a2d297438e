#include "fieldmark/encoder/encoder.hpp"

#include "fieldmark/base/error.hpp"

namespace fieldmark {

std::string_view name_of(Precision precision) { return precision == Precision::exact ? "exact" : "fast"; }

Precision precision_named(const std::string& name) {
  if (name != "fast" && name != "exact")
    throw Error(R"(the precision is "{}", but must be fast or exact)", name);
  return name == "exact" ? Precision::exact : Precision::fast;
}

}  // namespace fieldmark
