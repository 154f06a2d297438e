#include <cctype>
#include <chrono>
#include <future>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "cli/terminal.hpp"
#include "fieldmark/base/stopping.hpp"
#include "python/binding.hpp"

namespace fieldmark {
namespace {

/// Messages name options as the command line does.
std::string with_keywords(std::string text, const std::vector<std::string>& names) {
  const auto is_in_word = [&](std::size_t place) {
    return place < text.size() && (std::isalnum(static_cast<unsigned char>(text[place])) != 0 ||
                                   text[place] == '-' || text[place] == '/');
  };
  for (const std::string& name : names) {
    const std::string flag = "--" + name;
    for (auto place = text.find(flag); place != std::string::npos; place = text.find(flag, place + 1)) {
      if (!is_in_word(place - 1) && !is_in_word(place + flag.size()))
        text.replace(place, flag.size(), '`' + keyword_of(name) + '`');
    }
  }
  return text;
}

/// Passes a job's text to the calling thread, since a notebook gives output to the cell of the thread that
/// writes it.
class Screen {
 public:
  [[nodiscard]] bool is_interactive() const {
    return nb::module_::import_("sys")
               .attr("modules")
               .attr("__contains__")("ipykernel")
               .equal(nb::bool_(true)) ||
           (nb::hasattr(stream_, "isatty") && stream_.attr("isatty")().equal(nb::bool_(true)));
  }

  void write(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    waiting_ += text;
  }

  /// Needs the GIL.
  void show() {
    std::unique_lock lock(mutex_);
    const std::string text = std::exchange(waiting_, "");
    lock.unlock();
    if (text.empty() || stream_.is_none()) return;
    stream_.attr("write")(to_str(text));
    stream_.attr("flush")();
  }

 private:
  nb::object stream_ = nb::module_::import_("sys").attr("stderr");
  std::mutex mutex_;
  std::string waiting_;
};

/// Python ends a daemon thread where it next takes the GIL, which inside C++ would abort the process. So at
/// exit the jobs are stopped first. The GIL guards this.
class RunningJob {
 public:
  RunningJob() {
    if (is_unwanted()) throw_exit();
    if (!std::exchange(all().is_watched, true))
      nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_all));
    all().stops.insert(&stop);
  }
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;
  ~RunningJob() { all().stops.erase(&stop); }

  /// Whether another thread is ending the process.
  static bool is_unwanted() { return all().closer && all().closer != std::this_thread::get_id(); }

  /// Ends the calling thread without a word.
  [[noreturn]] static void throw_exit() {
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
  }

  std::stop_source stop;

 private:
  struct All {
    std::set<std::stop_source*> stops;
    std::optional<std::thread::id> closer;
    bool is_watched = false;
  };

  static All& all() {
    static All jobs;
    return jobs;
  }

  static void stop_all() {
    all().closer = std::this_thread::get_id();
    for (std::stop_source* each : all().stops) each->request_stop();
    while (!all().stops.empty()) {
      const nb::gil_scoped_release release;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
};

/// The job borrows its caller's memory, so however the wait ends, the job has ended first.
void wait_for(const std::future<void>& job, std::stop_source& stop, Screen& screen) {
  const auto is_done = [&] {
    const nb::gil_scoped_release release;
    return job.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    while (!is_done()) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      screen.show();
    }
  } catch (...) {
    stop.request_stop();
    while (!is_done()) {
      if (PyErr_CheckSignals() != 0) PyErr_Clear();  // It is stopping already.
    }
    throw;
  }
}

}  // namespace

void Call::perform(const std::function<void(const Progress&)>& job) const {
  Screen screen;
  RunningJob running;
  std::stop_source& stop = running.stop;
  const auto work = [&, is_interactive = screen.is_interactive()] {
    const Progress shown = text_progress([&](std::string_view text) { screen.write(text); }, is_interactive);
    const auto check = [&] {
      if (stop.stop_requested()) throw Stopped();
    };
    const Progress progress{[&](const std::string& text) { shown.note(with_keywords(text, names_)); },
                            shown.step};
    process_.perform(progress, [&](Progress allowed) {
      allowed.step = [&, step = allowed.step](const Step& done) {
        check();
        step(done);
      };
      with_stop_token(stop.get_token(), [&] { job(allowed); });
    });
  };
  std::future<void> done = std::async(std::launch::async, work);
  wait_for(done, stop, screen);
  if (RunningJob::is_unwanted()) RunningJob::throw_exit();
  screen.show();
  try {
    done.get();
  } catch (const UsageError& failure) {
    throw UsageError("{}", with_keywords(failure.what(), names_));
  } catch (const ReadError&) {
    throw;
  } catch (const Error& failure) {
    throw Error("{}", with_keywords(failure.what(), names_));
  }
}

}  // namespace fieldmark
