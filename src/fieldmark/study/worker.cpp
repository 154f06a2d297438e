#include "fieldmark/study/worker.hpp"

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/encoder/catalogue.hpp"
#include "fieldmark/encoder/image_pass.hpp"
#include "fieldmark/study/models/remote.hpp"

namespace fieldmark {
namespace {

std::shared_ptr<const Encoder> open_ordered(const EncoderOrder& order, const Revivers& revivers) {
  if (!order.packed.empty()) return revivers.encoder(order.packed);
  const std::string& name = order.identity.name;
  if (std::error_code unusable; Path(name).is_absolute() && !is_directory(Path(name), unusable))
    throw Error("it has no folder {}; an encoder's folder must be at the same path on every worker", name);
  // Not the user's cache, whose folder machines often share: SQLite's locks do not hold between them.
  Cache hashes;
  return open_encoder(name, order.identity.precision, hashes, {}, order.device);
}

std::unique_ptr<Performer> start_performer(const OpenedSetup& opened, const Revivers& revivers) {
  if (opened.kind == image_work_kind) {
    return start_image_performer(opened.setup,
                                 [&](const EncoderOrder& order) { return open_ordered(order, revivers); });
  }
  if (opened.kind == explaining_kind) return explaining_performer(opened.setup, revivers.function);
  throw Error("it knows no work called {}; install one fieldmark everywhere", opened.kind);
}

}  // namespace

WorkerSession::WorkerSession(std::string_view sent, int threads, const Revivers& revivers) {
  with_threads(threads, [&] { performer_ = start_performer(open_setup(sent), revivers); });
}

std::string WorkerSession::perform(std::string_view task) {
  std::string answer;
  with_threads(1, [&] { answer = performer_->perform(task); });
  return answer;
}

}  // namespace fieldmark
