#pragma once

#include <string>
#include <vector>

#include "fieldmark/base/progress.hpp"
#include "fieldmark/store/decisions.hpp"

namespace fieldmark {

/// One row of the data, with what the machine and a person say of it.
struct Labelling {
  std::string hash;
  std::string old_label;
  std::string subclass;      ///< Its number within the old label, or "".
  std::string unsure_group;  ///< Its side of an unsure split, or "".
  std::string confidence;    ///< That it belongs in `subclass`.
  bool is_judged = false;    ///< Whether the search for subclasses saw it.

  std::string machine_label;  ///< "" unless it is judged.
  std::string person_label;   ///< "" unless a decision covers it.

  /// The person's label, else the machine's, else the old one.
  [[nodiscard]] const std::string& label() const;
};

/// Gives each subclass a label, as in "cat-2", that no class has.
void set_machine_labels(std::vector<Labelling>& rows);

/// Sets the person's labels, and notes each decision that does not match as a whole.
void apply_decisions(std::vector<Labelling>& rows, const std::vector<Decision>& decisions,
                     const Progress& progress);

}  // namespace fieldmark
