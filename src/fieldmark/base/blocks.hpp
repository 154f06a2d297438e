#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace fieldmark {

/// Each run of `size` of `rows` in turn, and then the rest. They point into `rows`.
inline std::vector<std::span<const int>> blocks_of(std::span<const int> rows, std::size_t size) {
  std::vector<std::span<const int>> blocks((rows.size() + size - 1) / size);
  for (std::size_t block = 0; block < blocks.size(); ++block)
    blocks[block] = rows.subspan(block * size, std::min(size, rows.size() - (block * size)));
  return blocks;
}

}  // namespace fieldmark
