#include "fieldmark/base/files.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "fieldmark/base/error.hpp"
#include "fieldmark/base/staging.hpp"

namespace fieldmark {
namespace {

struct CloseFile {
  void operator()(std::FILE* stream) const { static_cast<void>(std::fclose(stream)); }
};
using Stream = std::unique_ptr<std::FILE, CloseFile>;

std::string last_failure() { return std::generic_category().message(errno); }

/// Opens a regular file and gives its size. Opening a pipe would wait for ever.
std::pair<Stream, std::size_t> open_for_reading(const Path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) throw ReadError(file, last_failure());
  if (!S_ISREG(status.st_mode)) throw ReadError(file, "it is not a regular file");
  Stream stream(std::fopen(file.c_str(), "rbe"));
  if (!stream) throw ReadError(file, last_failure());
  return {std::move(stream), status.st_size};
}

}  // namespace

std::string read_file(const Path& file) {
  const auto [stream, size] = open_for_reading(file);
  std::string bytes(size, '\0');
  bytes.resize(std::fread(bytes.data(), 1, size, stream.get()));
  if (std::ferror(stream.get()) != 0) throw ReadError(file, last_failure());
  return bytes;
}

void write_file(const Path& file, const std::vector<std::string_view>& pieces) {
  if (is_staged(file)) return write_staged(file, pieces);
  Staging staging(file);
  write_staged(staging.stage(), pieces);
  staging.commit();
}

void write_file(const Path& file, std::string_view bytes) { write_file(file, std::vector{bytes}); }

MappedFile::MappedFile(const Path& file) {
  const auto [stream, size] = open_for_reading(file);
  if (size == 0) return;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(stream.get()), 0);
  if (start == MAP_FAILED) throw ReadError(file, last_failure());
  size_ = size;
  start_.reset(static_cast<char*>(start), [length = size_](char* mapped) { munmap(mapped, length); });
}

void MappedFile::release(std::string_view part) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* start = const_cast<char*>(part.data());
  std::size_t size = part.size();
  if (std::align(page, page, start, size) != nullptr) madvise(start, size / page * page, MADV_DONTNEED);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Path user_cache_folder() {
  if (auto folder = environment("XDG_CACHE_HOME"); !folder.empty()) return folder;
  const auto home = environment("HOME");
  if (home.empty()) throw Error("there is no cache folder: set HOME or XDG_CACHE_HOME");
  return Path(home) / ".cache";
}

}  // namespace fieldmark
