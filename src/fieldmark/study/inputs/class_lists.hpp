#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/data/dataset.hpp"

namespace fieldmark {

/// Takes the name of a class, and the `separator` after it, off the front of the value of `option`, and gives
/// the class's number. A separator that belongs to a name is no separator.
int take_class(std::string_view& rest, char separator, const std::vector<std::string>& names,
               std::string_view option);

/// Drops the items of the classes that `--only` does not list, if it lists any.
void keep_only(Dataset& dataset, const std::vector<std::string>& lists);

}  // namespace fieldmark
