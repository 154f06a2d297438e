#pragma once

#include <cstddef>
#include <functional>

namespace fieldmark {

/// Calls `task` with each of 0 ... count - 1, on every thread. The first exception is rethrown. Calls may
/// nest.
void parallel_for(std::size_t count, const std::function<void(int)>& task);

/// Runs `job` with at most `threads` threads for all that it starts; 0 means one per core.
void with_threads(int threads, const std::function<void()>& job);

/// How many threads `parallel_for` may use here.
int thread_count();

}  // namespace fieldmark
