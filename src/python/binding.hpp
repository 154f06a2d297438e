#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "fieldmark/base/shared_matrix.hpp"
#include "fieldmark/data/held.hpp"
#include "fieldmark/data/table.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {

namespace nb = nanobind;

/// Keeps a Python object alive for C++, which may let go of it on any thread.
std::shared_ptr<nb::object> kept(nb::object object);

/// DATA, from a path or from the `Held` of python/fieldmark/_data.py.
DataSource data_source(nb::handle data);

/// Shares the memory of a C-ordered float32 array: a row for each step along its first axis. NaN and infinity
/// are refused by row, in a message that calls the array `name`.
SharedMatrix borrowed(nb::handle array, std::string_view name);

/// A NumPy array that owns the matrix's memory, in the matrix's shape unless another is given.
nb::object to_array(Matrix&& matrix, const std::vector<std::int64_t>& shape = {});

/// A `str`, with bytes that are not UTF-8 kept as `os.fsdecode` keeps them.
nb::object to_str(std::string_view text);

/// A dict of lists of `str`, by column, for `frame_of` in python/fieldmark/_tables.py.
nb::dict to_columns(const Table& table);

/// One call from Python: its keyword options, and the running of its job.
class Call {
 public:
  explicit Call(const nb::dict& keywords);

  /// Sets the request's fields from the keywords, and raises TypeError for a keyword that is none of them.
  /// `objects` is the request's DataOptions or Machines, which take an array as `features`, and an object as
  /// `encoder` or `scheduler`.
  template <typename Request, typename... Objects>
  void read(Request& request, Objects&... objects) {
    (take_objects(objects), ...);
    const auto take = [this](const char* name, auto& value, const char* /*help*/, const auto&... choices) {
      if (const nb::object given = take_keyword(name); !given.is_none())
        assign(name, given, value, choices...);
    };
    Request::fields(request, take);
    ProcessOptions::fields(process_, take);
    finish_reading();
  }

  /// Runs `job` on another thread, without the GIL. Meanwhile this one shows the progress on `sys.stderr` and
  /// watches for Ctrl-C. Whatever the job throws is raised here.
  void perform(const std::function<void(const Progress&)>& job) const;

 private:
  void take_objects(DataOptions& options);
  void take_objects(Machines& machines);
  nb::object take_keyword(const char* name);
  void finish_reading();

  static void assign(const char* name, nb::handle given, std::string& value, const Choices& choices = {});
  static void assign(const char* name, nb::handle given, std::vector<std::string>& values);
  static void assign(const char* name, nb::handle given, int& value);
  static void assign(const char* name, nb::handle given, std::uint64_t& value);
  static void assign(const char* name, nb::handle given, double& value);
  static void assign(const char* name, nb::handle given, bool& value);

  nb::dict keywords_;               ///< Those not yet taken.
  std::vector<std::string> names_;  ///< Of all options, as the command line spells them.
  ProcessOptions process_;
};

/// An option's name as a Python keyword.
std::string keyword_of(std::string name);

/// Lists a request's options as `options`[name] of the module: (keyword, default, help, choices) for each.
template <typename Request>
void list_options(nb::module_& module, const char* name, Request request = {}) {
  nb::list options;
  const auto add = [&](const char* option, const auto& value, const char* help, const Choices& choices = {}) {
    options.append(nb::make_tuple(keyword_of(option), value, help, choices));
  };
  ProcessOptions process;
  Request::fields(request, add);
  ProcessOptions::fields(process, add);
  module.attr("options")[name] = options;
}

// Each adds its functions to the module.

void bind_jobs(nb::module_& module);
void bind_explain(nb::module_& module);
void bind_workers(nb::module_& module);

}  // namespace fieldmark
