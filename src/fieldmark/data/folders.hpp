#pragma once

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// An item for each image in the class folders below `root`, labelled as its folder is spelt.
Dataset read_class_folders(const Path& root);

}  // namespace fieldmark
