#include "fieldmark/base/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace fieldmark {

void parallel_for(std::size_t count, const std::function<void(int)>& task) {
  if (count == 1) return task(0);
  // Isolated, so that a thread that waits here starts no outer task and holds no second task's memory.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(0, static_cast<int>(count), task); });
}

void with_threads(int threads, const std::function<void()>& job) {
  const int cores = thread_count();
  tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute(job);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace fieldmark
