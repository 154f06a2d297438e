#pragma once

#include "fieldmark/base/json.hpp"
#include "fieldmark/store/thumbnails.hpp"

namespace fieldmark {

/// Thins the maps of a result, where together they have more points than a page should hold.
void thin_maps(Json& result);

/// Adds thumbnails and their heat maps to a report's data, in the order of `pictures_named`, while it stays
/// small enough to mail. Heat maps of images without a thumbnail go.
void fit_pictures(Json& data, const Thumbnails& thumbnails);

}  // namespace fieldmark
