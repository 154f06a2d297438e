#include "python/binding.hpp"

namespace fieldmark {
namespace {

void raise_as(const char* type, const std::exception& failure) {
  PyErr_SetObject(nb::module_::import_("fieldmark.errors").attr(type).ptr(), to_str(failure.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& failure) {
    raise_as("UsageError", failure);
  } catch (const ReadError& failure) {
    raise_as("ReadError", failure);
  } catch (const Error& failure) {
    raise_as("Error", failure);
  } catch (const std::filesystem::filesystem_error& failure) {
    const nb::tuple arguments =
        nb::make_tuple(failure.code().value(), failure.code().message(), to_str(failure.path1().native()));
    PyErr_SetObject(PyExc_OSError, arguments.ptr());
  }
}

}  // namespace
}  // namespace fieldmark

NB_MODULE(_core, module) {
  using namespace fieldmark;
  nb::register_exception_translator(translate);
  module.attr("version") = FIELDMARK_VERSION;
  module.attr("options") = nb::dict();
  bind_jobs(module);
  bind_explain(module);
  bind_workers(module);
}
