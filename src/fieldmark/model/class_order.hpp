#pragma once

#include <span>
#include <string>
#include <vector>

namespace fieldmark {

// `classes` are the data's, in byte order. A model's outputs are known by a name each.

/// Whether a model of so many outputs was plainly trained for another task than these classes.
bool is_backbone(int outputs, std::size_t classes);

/// `classes` with their numbers compared by value, so that "2" comes before "10".
std::vector<std::string> in_natural_order(std::span<const std::string> classes);

/// The likeliest names for outputs that have none. Labels that are all numbers count in their own order, and
/// other labels in byte order. Outputs that fit no class are called "output 0" and so on.
std::vector<std::string> assumed_output_names(std::span<const std::string> classes, int outputs);

/// For each class, the output of that name, or -1. Failing an exact match, letter case, spaces and
/// underscores do not count, and then a name's first word or the rest of it will do, as in "n01440764 tench".
std::vector<int> match_outputs(std::span<const std::string> classes,
                               std::span<const std::string> output_names);

}  // namespace fieldmark
