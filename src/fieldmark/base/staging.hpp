#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fieldmark/base/descriptor.hpp"

namespace fieldmark {

/// A hidden folder beside an output, in which the output and the files that go with it are written before
/// they take their places. Wherever the process stops, the files in place are whole, and all old or all new;
/// some may be missing until the output is next staged. One at a time for an output: a second waits.
class Staging {
 public:
  /// Finishes a commit that was cut short, and clears away whatever else a stopped job left.
  explicit Staging(const Path& output);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Where to write the new output, which may be a folder. An output that is a file is never missing.
  Path stage();

  /// The same for another file or folder, which `name` leads to from the output's folder.
  Path stage(const Path& name);

  /// Has `commit` delete the file `name`, if there is one.
  void discard(const Path& name);

  /// When this returns, the changes would outlast a power cut.
  void commit();

  /// Whether a commit for `output` has begun and not ended.
  static bool is_committing(const Path& output);

 private:
  struct Change {
    Path name;
    bool deletes = false;
  };

  void take_turn();
  void clear() const;
  void prepare(const Change& change) const;
  void write_plan() const;
  void read_plan();
  void move_in();
  void follow_plan();

  Path output_;
  Path folder_;
  Path hidden_;
  std::optional<Descriptor> lock_;
  std::vector<Change> changes_;
};

/// Whether `file` lies in a staging, where no one sees it before a commit.
bool is_staged(const Path& file);

/// Writes such a file in place. Missing folders are made.
void write_staged(const Path& file, const std::vector<std::string_view>& pieces);

/// The Error for a failure to write `file`, which names a staged file by the place that it was to take.
Error write_failure(const Path& file, std::error_code cause);

}  // namespace fieldmark
