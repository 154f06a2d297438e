#include "fieldmark/base/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "fieldmark/base/stopping.hpp"

namespace fieldmark {

void parallel_for(std::size_t count, const std::function<void(int)>& task) {
  throw_if_stopped();
  if (count == 1) return task(0);
  const std::stop_token token = current_stop_token();
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  // An exception that reached TBB would cancel the loops inside the other tasks, OpenVINO's too. Those tasks
  // would go on with half-made results, and might cache them.
  const auto perform = [&](const tbb::blocked_range<int>& range) {
    try {
      with_stop_token(token, [&] {
        for (int index = range.begin(); index < range.end() && !has_failed; ++index) {
          throw_if_stopped();
          task(index);
        }
      });
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  // Isolated, so that a thread that waits here starts no outer task and holds no second task's memory.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(tbb::blocked_range<int>(0, static_cast<int>(count)), perform); });
  if (failure) std::rethrow_exception(failure);
}

void with_threads(int threads, const std::function<void()>& job) {
  const int cores = thread_count();
  tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute(job);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace fieldmark
