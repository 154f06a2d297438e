#pragma once

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// The same for labels that are read as one class.
std::string label_key(const std::string& label);

/// Gives labels that differ only by case, width or spaces their commonest spelling. Notes that, and also the
/// labels that may be slips but could be meant, which stay as they are.
void unify_labels(Dataset& dataset);

}  // namespace fieldmark
