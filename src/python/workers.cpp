#include "python/workers.hpp"

#include <csignal>
#include <utility>

#include "cli/commands.hpp"
#include "fieldmark/study/worker.hpp"
#include "python/binding.hpp"
#include "python/encoder.hpp"
#include "python/explain.hpp"

namespace fieldmark {
namespace {

nb::module_ dask_module() { return nb::module_::import_("fieldmark.dask"); }

nb::bytes to_bytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }
std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::string message_of(const nb::python_error& failure) {
  return std::string(view_of(nb::bytes(nb::str(failure.value()).attr("encode")("utf-8", "replace"))));
}

/// Calls python/fieldmark/dask.py from any thread.
template <typename Action>
auto in_python(const Action& action) {
  const nb::gil_scoped_acquire gil;
  try {
    return action();
  } catch (const nb::python_error& failure) {
    if (!failure.matches(dask_module().attr("ClusterError"))) throw;
    throw Error("{}", message_of(failure));
  }
}

/// Keeps a Python object, and calls its `close` when the last holder lets go, on any thread.
std::shared_ptr<nb::object> closing(nb::object object) {
  const std::shared_ptr<nb::object> held = kept(std::move(object));
  return {held.get(), [held](const nb::object* open) {
            const nb::gil_scoped_acquire gil;
            try {
              open->attr("close")();
            } catch (nb::python_error& failure) {
              failure.discard_as_unraisable(*open);
            }
          }};
}

class DaskChannel : public TaskChannel {
 public:
  explicit DaskChannel(nb::object channel) : channel_(closing(std::move(channel))) {}

  int threads() override {
    return in_python([&] { return nb::cast<int>(channel_->attr("threads")()); });
  }

  void send(std::size_t number, std::string_view task) override {
    in_python([&] { channel_->attr("send")(number, to_bytes(task)); });
  }

  std::vector<Answer> collect(std::chrono::milliseconds patience) override {
    return in_python([&] {
      const nb::list found(channel_->attr("collect")(std::chrono::duration<double>(patience).count()));
      std::vector<Answer> answers;
      answers.reserve(found.size());
      for (const nb::handle pair : found)
        answers.push_back(
            {nb::cast<std::size_t>(pair[0]), std::string(view_of(nb::cast<nb::bytes>(pair[1])))});
      return answers;
    });
  }

 private:
  std::shared_ptr<nb::object> channel_;
};

class DaskWorkers : public Workers {
 public:
  explicit DaskWorkers(nb::handle scheduler)
      : connection_(closing(dask_module().attr("Connection")(scheduler))) {}

  std::unique_ptr<TaskChannel> open(std::string_view setup) override {
    return in_python(
        [&] { return std::make_unique<DaskChannel>(connection_->attr("open")(to_bytes(setup))); });
  }

 private:
  std::shared_ptr<nb::object> connection_;
};

std::shared_ptr<Workers> connect_command(const std::string& scheduler) {
  // Python writes to its sockets with no guard, so a lost scheduler would end the command without a word.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  return in_python([&] { return python_workers(to_str(scheduler)); });
}

int run_main(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> words{"fieldmark"};
  words.reserve(arguments.size() + 1);
  for (const nb::bytes& argument : arguments) words.push_back(argument.c_str());
  const nb::gil_scoped_release release;
  return dispatch(commands(), static_cast<int>(words.size()), words.data(), connect_command);
}

Revivers python_revivers() {
  return {.encoder =
              [](std::string_view packed) {
                const nb::gil_scoped_acquire gil;
                return python_encoder(unpickled(packed));
              },
          .function =
              [](std::string_view packed) {
                const nb::gil_scoped_acquire gil;
                return python_function(unpickled(packed));
              }};
}

void start_session(WorkerSession* session, const nb::bytes& setup, int threads) {
  const std::string_view sent = view_of(setup);
  const nb::gil_scoped_release release;
  std::construct_at(session, sent, threads, python_revivers());
}

nb::bytes perform_task(WorkerSession& session, const nb::bytes& task) {
  const auto perform = [&](std::string_view bytes) {
    const nb::gil_scoped_release release;
    return session.perform(bytes);
  };
  return to_bytes(perform(view_of(task)));
}

}  // namespace

std::shared_ptr<Workers> python_workers(nb::handle scheduler) {
  if (!nb::cast<bool>(dask_module().attr("is_installed")())) {
    throw Error("a scheduler needs Dask, which this Python lacks. Install fieldmark with its extra `dask`");
  }
  return std::make_shared<DaskWorkers>(scheduler);
}

std::string pickled(nb::handle object) {
  try {
    return std::string(view_of(nb::bytes(nb::module_::import_("cloudpickle").attr("dumps")(object))));
  } catch (const nb::python_error& failure) {
    if (!failure.matches(PyExc_Exception)) throw;
    throw UsageError("cannot send a {} to the workers, since it cannot be pickled: {}",
                     nb::inst_name(object).c_str(), message_of(failure));
  }
}

nb::object unpickled(std::string_view bytes) {
  return nb::module_::import_("pickle").attr("loads")(to_bytes(bytes));
}

void bind_workers(nb::module_& module) {
  module.def("main", run_main, nb::arg("arguments"));
  nb::class_<WorkerSession>(module, "WorkerSession")
      .def("__init__", start_session, nb::arg("setup"), nb::arg("threads"))
      .def("perform", perform_task, nb::arg("task"));
}

}  // namespace fieldmark
