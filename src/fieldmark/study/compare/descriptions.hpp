#pragma once

#include <map>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/marks/plain_mean.hpp"

namespace fieldmark {

/// What a `--descriptions` file says of the classes. Labels match whatever their case, spaces and
/// underscores.
class DescriptionFile {
 public:
  /// An empty path gives a file that says nothing.
  explicit DescriptionFile(const Path& file);

  /// The name that the file gives each label, else the label in plain words.
  [[nodiscard]] std::vector<std::string> names(const std::vector<std::string>& labels) const;

  /// A list for each label; none if the file has no descriptions. Refuses a file that leaves a class out.
  [[nodiscard]] std::vector<PhraseList> descriptions(const std::vector<std::string>& labels) const;

 private:
  struct Entry {
    std::string name;
    PhraseList descriptions;
  };

  /// An entry with a name for each label.
  [[nodiscard]] std::vector<Entry> entries(const std::vector<std::string>& labels) const;

  Path file_;
  std::map<std::string, Entry> entries_;
  bool describes_ = false;
};

}  // namespace fieldmark
