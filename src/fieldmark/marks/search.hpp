#pragma once

#include "fieldmark/base/progress.hpp"
#include "fieldmark/marks/found.hpp"
#include "fieldmark/marks/search_options.hpp"

namespace fieldmark {

/// Finds marks for any grouping of rows: classes, subclasses or the levels of a factor. `vectors` has a unit
/// vector for each example, and every class has some. Samples are the first rows of each class.
FoundMarks find_marks(Matrix vectors, const Examples& examples, const Vocabulary& vocabulary,
                      const Senses& senses, const SearchOptions& options, const Progress& progress = {},
                      const SearchAids& aids = {});

}  // namespace fieldmark
