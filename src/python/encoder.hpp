#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string>

#include "fieldmark/encoder/encoder.hpp"

namespace fieldmark {

// Both need the GIL. `object` follows a protocol of python/fieldmark/encoder.py.

/// The object as an encoder, for one job: it may be trained further before the next. The result is used and
/// destroyed on any thread, and throws the object's exceptions as `nanobind::python_error`.
std::shared_ptr<const Encoder> python_encoder(nanobind::handle object);

/// What settings and messages call the object, in the place of an encoder's name.
std::string python_encoder_name(nanobind::handle object);

}  // namespace fieldmark
