#include "fieldmark/base/stopping.hpp"

#include <utility>

namespace fieldmark {
namespace {

std::stop_token& thread_token() {
  thread_local std::stop_token token;
  return token;
}

}  // namespace

void with_stop_token(std::stop_token token, const std::function<void()>& job) {
  struct Restorer {
    std::stop_token outer;
    ~Restorer() { thread_token() = std::move(outer); }
  };
  const Restorer restorer{std::exchange(thread_token(), std::move(token))};
  throw_if_stopped();
  job();
}

std::stop_token current_stop_token() { return thread_token(); }

void throw_if_stopped() {
  if (thread_token().stop_requested()) throw Stopped();
}

}  // namespace fieldmark
