#pragma once

#include <nanobind/nanobind.h>

#include "fieldmark/model/function_classifier.hpp"

namespace fieldmark {

/// A `Scorer` of python/fieldmark/_scorer.py, for any thread to call. Making it needs the GIL.
std::shared_ptr<const PredictionFunction> python_function(nanobind::object scorer);

}  // namespace fieldmark
