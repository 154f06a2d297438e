#pragma once

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// Refuses a folder that holds anything but the links that `write_link_tree` left there.
void check_link_tree(const Path& folder);

/// Makes `folder` a tree of symbolic links, [split/]label/name, to the items that have a file, and of copies
/// of IDX images. Names are made safe and unique. An earlier tree is replaced once the new one is whole.
void write_link_tree(const Path& folder, const std::vector<Item>& items);

}  // namespace fieldmark
