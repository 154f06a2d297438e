#include "fieldmark/store/writable.hpp"

#include <unistd.h>

namespace fieldmark {

void check_writable(const Path& folder, const Path& output) {
  Path nearest = absolute(folder);
  while (!exists(nearest)) nearest = nearest.parent_path();
  if (!is_directory(nearest) || access(nearest.c_str(), W_OK) != 0)
    throw Error("cannot write {}: {} is not a folder that you may write to", output.string(),
                nearest.string());
}

}  // namespace fieldmark
