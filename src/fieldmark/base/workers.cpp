#include "fieldmark/base/workers.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/parcel.hpp"
#include "fieldmark/base/stopping.hpp"
#include "fieldmark/base/stopwatch.hpp"

namespace fieldmark {
namespace {

// One runs, one waits at the worker, and one is on its way there or back.
constexpr std::size_t tasks_per_thread = 3;
// The scheduler holds each task until it is answered.
constexpr std::size_t most_bytes = 1'000'000'000;
constexpr std::chrono::milliseconds patience{100};

/// The tasks that are made but whose answers are not yet received.
class Window {
 public:
  Window(const SharedWork& work, TaskChannel& channel) : work_(&work), channel_(&channel) {}

  [[nodiscard]] bool is_done() const { return is_exhausted_ && sizes_.empty(); }

  void send(std::string_view task) {
    channel_->send(sent_, task);
    sizes_[sent_++] = task.size();
    bytes_ += task.size();
  }

  void fill(int threads) {
    while (!is_exhausted_ && sizes_.size() < tasks_per_thread * threads && bytes_ < most_bytes) {
      const std::optional<std::string> task = work_->next(threads);
      is_exhausted_ = !task;
      if (task) send(*task);
    }
  }

  void take(TaskChannel::Answer answer) {
    early_[answer.number] = std::move(answer.bytes);
    while (!early_.empty() && (!work_->in_order || early_.begin()->first == sizes_.begin()->first)) {
      const auto first = early_.extract(early_.begin());
      bytes_ -= sizes_.at(first.key());
      sizes_.erase(first.key());
      work_->receive(first.key(), first.mapped());
    }
  }

 private:
  const SharedWork* work_;
  TaskChannel* channel_;
  std::map<std::size_t, std::size_t> sizes_;
  std::map<std::size_t, std::string> early_;  ///< Answers that wait for those before them.
  std::size_t sent_ = 0;
  std::size_t bytes_ = 0;
  bool is_exhausted_ = false;
};

/// Asks for the workers' threads about once a second, and tells the user when there are none.
class Census {
 public:
  Census(TaskChannel& channel, const Progress& progress) : channel_(&channel), progress_(&progress) {}

  /// At least 1, since tasks that wait are what makes an adaptive cluster start workers.
  int threads() {
    if (threads_ <= 0 || asked_.seconds() >= 1) {
      const int before = std::exchange(threads_, channel_->threads());
      asked_ = Stopwatch();
      if (threads_ == 0 && before != 0) progress_->note("The cluster has no workers. Waiting for one.");
    }
    return std::max(threads_, 1);
  }

 private:
  TaskChannel* channel_;
  const Progress* progress_;
  int threads_ = -1;
  Stopwatch asked_;
};

}  // namespace

void share_out(const SharedWork& work, Workers& workers, const Progress& progress) {
  std::optional<std::string> first = work.next(1);
  if (!first) return;
  const auto channel =
      workers.open(ParcelWriter().text(FIELDMARK_VERSION).text(work.kind).text(work.setup).finish());
  Census census(*channel, progress);
  Window window(work, *channel);
  census.threads();  // The channel needs to know the workers to place a task.
  window.send(*std::exchange(first, std::nullopt));
  for (window.fill(census.threads()); !window.is_done(); window.fill(census.threads())) {
    for (auto& answer : channel->collect(patience)) window.take(std::move(answer));
    throw_if_stopped();
  }
}

OpenedSetup open_setup(std::string_view sent) {
  ParcelReader reader(sent);
  if (const std::string_view version = reader.text(); version != FIELDMARK_VERSION) {
    throw Error("it has fieldmark {}, but the job comes from fieldmark {}; install one version everywhere",
                FIELDMARK_VERSION, version);
  }
  return {reader.text(), reader.text()};
}

}  // namespace fieldmark
