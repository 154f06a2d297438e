#include "fieldmark/base/descriptor.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>
#include <utility>

#include "fieldmark/base/stopping.hpp"

namespace fieldmark {
namespace {

int flags_for(Descriptor::Use use) {
  if (use == Descriptor::Use::read) return O_RDONLY;
  return O_RDWR | O_CREAT | O_NOFOLLOW | (use == Descriptor::Use::rewrite ? O_TRUNC : 0);
}

/// A signal that the process handles, as Python does, cuts a waiting call short.
auto uninterrupted(const auto& call) {
  while (true) {
    if (const auto result = call(); result >= 0 || errno != EINTR) return result;
  }
}

}  // namespace

Descriptor::Descriptor(Path file, Use use)
    : file_(std::move(file)), number_(open(file_.c_str(), flags_for(use) | O_CLOEXEC, 0666)) {
  check(number_ >= 0);
}

Descriptor::~Descriptor() {
  if (number_ < 0) return;
  flock(number_, LOCK_UN);  // Closing would leave the lock to a child that has been forked since.
  ::close(number_);
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto written = uninterrupted([&] { return ::write(number_, bytes.data(), bytes.size()); });
    check(written >= 0);
    bytes.remove_prefix(written);
  }
}

void Descriptor::close() { check(::close(std::exchange(number_, -1)) == 0); }

// EINVAL is from a disk that has no such call for folders.
void Descriptor::sync() const {
  check(uninterrupted([&] { return fsync(number_); }) == 0 || errno == EINVAL);
}

void Descriptor::sync_disk() const { check(syncfs(number_) == 0); }

// Polls, so that a job can be stopped while it waits.
void Descriptor::lock(Lock kind) const {
  while (flock(number_, (kind == Lock::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw_if_stopped();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

bool Descriptor::try_lock() const {
  const bool locked = flock(number_, LOCK_EX | LOCK_NB) == 0;
  check(locked || errno == EWOULDBLOCK);
  return locked;
}

bool Descriptor::is_in_place() const {
  struct stat held {};
  struct stat named {};
  return fstat(number_, &held) == 0 && stat(file_.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

void Descriptor::check(bool succeeded) const {
  if (succeeded) return;
  const std::error_code cause(errno, std::generic_category());
  throw std::filesystem::filesystem_error("cannot use", file_, cause);
}

}  // namespace fieldmark
