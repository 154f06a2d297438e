#include "fieldmark/base/files.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "fieldmark/base/error.hpp"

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

bool write_pieces(const Path& file, const std::vector<std::string_view>& pieces) {
  const Stream stream(std::fopen(file.c_str(), "wbxe"));
  if (!stream) return false;
  for (const auto piece : pieces) {
    if (std::fwrite(piece.data(), 1, piece.size(), stream.get()) != piece.size()) return false;
  }
  return std::fflush(stream.get()) == 0;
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
  std::error_code failure;
  if (file.has_parent_path()) create_directories(file.parent_path(), failure);
  if (failure) throw Error("cannot write {}: {}", file.string(), failure.message());
  const Path temporary =
      file.parent_path() / fmt::format(".fieldmark-{:08x}.partial", std::random_device()());
  if (!write_pieces(temporary, pieces) || std::rename(temporary.c_str(), file.c_str()) != 0) {
    const std::string cause = last_failure();
    remove(temporary, failure);
    throw Error("cannot write {}: {}", file.string(), cause);
  }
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
