#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "fieldmark/base/workers.hpp"

namespace fieldmark {

/// Workers in this process. They answer the newest task first, so that answers come out of order.
class LocalWorkers : public Workers {
 public:
  using Perform = std::function<std::string(std::string_view task)>;
  using Start = std::function<Perform(std::string_view sent)>;

  struct Record {
    int channels = 0;
    std::size_t tasks = 0;
    std::size_t most_waiting = 0;
  };

  /// `threads` gives what each count of the workers finds.
  explicit LocalWorkers(
      Start start, std::function<int()> threads = [] { return 2; })
      : start_(std::move(start)), threads_(std::move(threads)) {}

  std::unique_ptr<TaskChannel> open(std::string_view setup) override {
    ++record_.channels;
    return std::make_unique<Channel>(this, start_(setup));
  }

  [[nodiscard]] const Record& record() const { return record_; }

 private:
  class Channel : public TaskChannel {
   public:
    Channel(LocalWorkers* owner, Perform perform) : owner_(owner), perform_(std::move(perform)) {}

    int threads() override { return owner_->threads_(); }

    void send(std::size_t number, std::string_view task) override {
      waiting_.push_back({number, std::string(task)});
      ++owner_->record_.tasks;
      owner_->record_.most_waiting = std::max(owner_->record_.most_waiting, waiting_.size());
    }

    std::vector<Answer> collect(std::chrono::milliseconds /*patience*/) override {
      const Answer task = std::move(waiting_.back());
      waiting_.pop_back();
      return {{task.number, perform_(task.bytes)}};
    }

   private:
    LocalWorkers* owner_;
    Perform perform_;
    std::vector<Answer> waiting_;
  };

  Start start_;
  std::function<int()> threads_;
  Record record_;
};

}  // namespace fieldmark
