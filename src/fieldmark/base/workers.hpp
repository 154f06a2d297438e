#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/progress.hpp"

namespace fieldmark {

/// The tasks of one set-up on their way. Those that are unanswered when it is destroyed are cancelled.
class TaskChannel {
 public:
  struct Answer {
    std::size_t number = 0;
    std::string bytes;
  };

  virtual ~TaskChannel() = default;

  /// How many threads the workers have between them just now.
  virtual int threads() = 0;

  /// The task is answered even if its worker is lost.
  virtual void send(std::size_t number, std::string_view task) = 0;

  /// The answers that have come, after waiting up to `patience` for the first. Throws where a task failed.
  virtual std::vector<Answer> collect(std::chrono::milliseconds patience) = 0;
};

/// The way to other machines. It carries bytes, and connects when a channel is first opened.
class Workers {
 public:
  virtual ~Workers() = default;

  /// May be called from several threads.
  virtual std::unique_ptr<TaskChannel> open(std::string_view setup) = 0;
};

/// A step of a job, as tasks for workers. Both callbacks run on the thread that calls `share_out`.
struct SharedWork {
  std::string_view kind;   ///< Chooses the `Performer`, in study/worker.cpp.
  std::string_view setup;  ///< What a worker needs for all tasks. Equal set-ups share a performer.

  /// The next task, or nothing after the last. It is told the workers' threads, at least 1, to size it by.
  std::function<std::optional<std::string>(int threads)> next;

  /// Gets each task's answer once. Tasks are numbered from 0, as they were made.
  std::function<void(std::size_t number, std::string_view answer)> receive;

  bool in_order = false;  ///< Else answers are received as they come.
};

/// Does the work, with a bounded number of tasks and bytes on their way. Connects only if there is a task.
void share_out(const SharedWork& work, Workers& workers, const Progress& progress);

/// What a worker process makes of a set-up, once. It must copy what it keeps of it. While it is made,
/// `thread_count()` is the worker's.
class Performer {
 public:
  virtual ~Performer() = default;

  /// The answer to a task, which may be asked again. An exception stops the job with its message.
  /// Each of the worker's threads calls it at once, with a `thread_count()` of 1.
  virtual std::string perform(std::string_view task) = 0;
};

/// An object of the caller's that can be sent to workers, where `Revivers` brings it back.
class Portable {
 public:
  virtual ~Portable() = default;

  [[nodiscard]] virtual std::string packed() const = 0;
};

struct OpenedSetup {
  std::string_view kind;
  std::string_view setup;
};

/// What `share_out` was given, from what it gave to `Workers::open`. Refuses another version of fieldmark.
OpenedSetup open_setup(std::string_view sent);

}  // namespace fieldmark
