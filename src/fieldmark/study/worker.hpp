#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "fieldmark/base/workers.hpp"
#include "fieldmark/encoder/encoder.hpp"
#include "fieldmark/model/function_classifier.hpp"

namespace fieldmark {

/// How a worker brings back each kind of `Portable` from its packed bytes.
struct Revivers {
  std::function<std::shared_ptr<const Encoder>(std::string_view)> encoder;
  FunctionReviver function;
};

/// One set-up on a worker: the performer of its kind, kept within the worker's threads.
class WorkerSession {
 public:
  /// `sent` is what `Workers::open` was given.
  WorkerSession(std::string_view sent, int threads, const Revivers& revivers);

  /// May be called from several threads.
  std::string perform(std::string_view task);

 private:
  std::unique_ptr<Performer> performer_;
};

}  // namespace fieldmark
