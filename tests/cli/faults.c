/* Preloaded into the command, this counts the calls that change anything in $FAULT_FOLDER and lists them in
 * $FAULT_LOG. At call number $FAULT_AT it kills the process, or with $FAULT set to "full" the disk fills. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static atomic_int calls;

/* Whether the disk is full. */
static int fails(const char* call, const char* path, const char* other_path) {
  const char* folder = getenv("FAULT_FOLDER");
  if (strncmp(path, folder, strlen(folder)) != 0) return 0;
  FILE* log = fopen(getenv("FAULT_LOG"), "a");
  fprintf(log, "%s\t%s\t%s\n", call, path, other_path);
  fclose(log);
  if (calls++ < atoi(getenv("FAULT_AT"))) return 0;
  if (strcmp(getenv("FAULT"), "full") != 0) kill(getpid(), SIGKILL);
  errno = ENOSPC;
  return 1;
}

static int fails_on(const char* call, int descriptor) {
  char link[64];
  char path[PATH_MAX] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && fails(call, path, "");
}

ssize_t write(int file, const void* bytes, size_t size) {
  return fails_on("write", file) ? -1 : REAL(write)(file, bytes, size);
}

ssize_t writev(int file, const struct iovec* pieces, int count) {
  return fails_on("write", file) ? -1 : REAL(writev)(file, pieces, count);
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t place) {
  return fails_on("write", file) ? -1 : REAL(pwrite64)(file, bytes, size, place);
}

int fsync(int file) { return fails_on("sync", file) ? -1 : REAL(fsync)(file); }

int syncfs(int file) {
  return fails_on("sync", file) ? -1 : 0;
} /* The rest of the disk is no concern here. */

int rename(const char* from, const char* to) {
  return fails("rename", from, to) ? -1 : REAL(rename)(from, to);
}

int mkdir(const char* path, mode_t mode) {
  return access(path, F_OK) != 0 && fails("make", path, "") ? -1 : REAL(mkdir)(path, mode);
}

int symlink(const char* target, const char* path) {
  return fails("make", path, "") ? -1 : REAL(symlink)(target, path);
}

/* Deleting needs no room. */
int remove(const char* path) {
  fails("remove", path, "");
  return REAL(remove)(path);
}

int unlinkat(int folder, const char* path, int flags) {
  folder == AT_FDCWD ? fails("remove", path, "") : fails_on("remove", folder);
  return REAL(unlinkat)(folder, path, flags);
}
