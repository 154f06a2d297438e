#pragma once

#include <vector>

#include "fieldmark/base/json.hpp"
#include "fieldmark/demo/drawn_set.hpp"

namespace fieldmark {

/// The content of truth.json: the options, then `classes` and `images`.
///
/// A class has a `name`, its `backdrop`, whether it is `tied` to that, the phrases of each of its `kinds`,
/// and `traits`: for every slot of the creature lexicon, {slot, text, acceptable, planted}. `text` is the
/// phrase that fits all its images, or "". `acceptable` lists the phrases that fit any of them; any other
/// phrase of the slot contradicts the drawing. An image has a `path`, a `label` and a `kind`.
Json truth_of(const DrawnSetOptions& options, const std::vector<DrawnClass>& classes);

}  // namespace fieldmark
