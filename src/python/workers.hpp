#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string>
#include <string_view>

#include "fieldmark/base/workers.hpp"

namespace fieldmark {

// These need the GIL.

/// The Dask cluster of an address, a scheduler file, a `distributed.Client` or a cluster object. It is used
/// and destroyed on any thread, and connects only when it is given work.
std::shared_ptr<Workers> python_workers(nanobind::handle scheduler);

/// The object as bytes for a worker, for `Portable::packed`.
std::string pickled(nanobind::handle object);

nanobind::object unpickled(std::string_view bytes);

}  // namespace fieldmark
