#pragma once

#include <string>

#include "fieldmark/base/json.hpp"
#include "fieldmark/encoder/transformer.hpp"

namespace fieldmark {

/// One object of a model's config. A config leaves out the values that equal its library's defaults, so each
/// reader is given that default as `usual`.
struct TowerSettings {
  Json settings;
  std::string file;

  /// The object under `key`; an empty one where there is none.
  [[nodiscard]] TowerSettings part(const char* key) const;

  /// A positive number of things. A square may be given by both its sides.
  [[nodiscard]] int size(const char* key, int usual) const;

  /// Refuses a config in which `key` is there and is not `supported`.
  void require(const char* key, const Json& supported) const;

  /// A tower in the words of the transformers library.
  [[nodiscard]] TransformerConfig transformer(const TransformerConfig& usual) const;
};

}  // namespace fieldmark
