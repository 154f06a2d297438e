#pragma once

#include <mutex>

#include "fieldmark/base/progress.hpp"

namespace fieldmark {

/// Counts the work of one stage from several threads, and reports it.
class Tally {
 public:
  Tally(const Progress& progress, std::string_view stage, std::size_t total,
        Step::Unit unit = Step::Unit::items)
      : progress_(&progress), step_{stage, 0, static_cast<std::int64_t>(total), unit} {
    if (total > 0) add(0);
  }

  void add(std::size_t done) {
    const std::scoped_lock lock(mutex_);
    step_.done += static_cast<std::int64_t>(done);
    progress_->step(step_);
  }

 private:
  const Progress* progress_;
  Step step_;
  std::mutex mutex_;
};

}  // namespace fieldmark
