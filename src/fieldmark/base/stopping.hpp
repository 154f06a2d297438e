#pragma once

#include <exception>
#include <functional>
#include <stop_token>

namespace fieldmark {

/// Ends a job that its caller has asked to stop. It is no Error, so nothing takes it for a bad file.
class Stopped : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the job was stopped"; }
};

/// Runs `job` under `token`, which `parallel_for` hands on to its tasks and checks before each.
void with_stop_token(std::stop_token token, const std::function<void()>& job);

/// That of the job which this thread is working for.
std::stop_token current_stop_token();

/// For a long step that is no `parallel_for`.
void throw_if_stopped();

}  // namespace fieldmark
