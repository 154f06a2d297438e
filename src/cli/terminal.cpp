#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 90 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

std::string count_text(const Step& step) {
  if (step.unit == Step::Unit::bytes)
    return fmt::format("{}/{} MB", step.done / 1'000'000, step.total / 1'000'000);
  return fmt::format("{}/{}", step.done, step.total);
}

std::string bar_text(const Step& step) {
  constexpr int width = 20;
  const auto filled = step.done * width / std::max<std::int64_t>(step.total, 1);
  return fmt::format("[{:#<{}}{:.<{}}]", "", filled, "", width - filled);
}

class Terminal {
 public:
  Terminal(std::function<void(std::string_view)> write, bool interactive)
      : write_(std::move(write)), interactive_(interactive) {}
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { erase_bar(); }

  void note(const std::string& text) {
    erase_bar();
    write_(printable(text) + "\n");
  }

  void step(const Step& step) {
    if (step.stage != stage_ || step.done < last_done_) begin(step);
    last_done_ = step.done;
    if (step.done >= step.total) return finish();
    if (step.done == first_done_ || shown_.seconds() < (interactive_ ? 0.2 : 10)) return;
    const double left = started_.seconds() * static_cast<double>(step.total - step.done) /
                        static_cast<double>(step.done - first_done_);
    advise(step, left);
    show(fmt::format("{} {} {}, {} left", step.stage, bar_text(step), count_text(step), duration_text(left)));
  }

 private:
  void begin(const Step& step) {
    stage_ = step.stage;
    first_done_ = step.done;  // A resumed download starts part of the way.
    started_ = shown_ = Stopwatch();
  }

  void finish() {
    erase_bar();
    stage_.clear();
  }

  void advise(const Step& step, double seconds_left) {
    if (advised_ || step.unit != Step::Unit::images || seconds_left < 300 || started_.seconds() < 3) return;
    advised_ = true;
    note(fmt::format(
        "This will take about {}. For a first look, --max-per-class 100 uses a sample. You can stop "
        "at any time: finished images are cached.",
        duration_text(seconds_left)));
  }

  void show(const std::string& line) {
    erase_bar();
    write_(interactive_ ? line : line + "\n");
    has_bar_ = interactive_;
    shown_ = Stopwatch();
  }

  void erase_bar() {
    if (has_bar_) write_("\r\033[K");
    has_bar_ = false;
  }

  std::function<void(std::string_view)> write_;
  bool interactive_;
  bool has_bar_ = false;
  bool advised_ = false;
  std::string stage_;
  std::int64_t first_done_ = 0;
  std::int64_t last_done_ = 0;
  Stopwatch started_;
  Stopwatch shown_;
};

}  // namespace

Progress terminal_progress() {
  return text_progress([](std::string_view text) { std::cerr << text; }, isatty(STDERR_FILENO) != 0);
}

Progress text_progress(std::function<void(std::string_view)> write, bool interactive) {
  const auto terminal = std::make_shared<Terminal>(std::move(write), interactive);
  return {.note = [terminal](const std::string& text) { terminal->note(text); },
          .step = [terminal](const Step& step) { terminal->step(step); }};
}

std::string printable(std::string_view text) {
  std::string shown = valid_utf8(text);
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return (letter < ' ' && letter != '\n') || letter == 0x7f; }, '?');
  return shown;
}

}  // namespace fieldmark
