#pragma once

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// Gives labels that differ only by case, width or spaces their commonest spelling. Notes that, and also the
/// labels that may be slips but could be meant, which stay as they are.
void unify_labels(Dataset& dataset);

}  // namespace fieldmark
