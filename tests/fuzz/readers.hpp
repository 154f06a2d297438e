#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"

namespace fieldmark {

/// A reader under test. It may give a result or throw an Error, and nothing else.
struct FuzzedReader {
  std::string name;
  std::vector<std::string> seeds;  ///< Valid inputs.
  /// Is given the input both as bytes and as a file.
  std::function<void(const std::string&, const Path&)> read;
};

std::vector<FuzzedReader> fuzzed_readers();

}  // namespace fieldmark
