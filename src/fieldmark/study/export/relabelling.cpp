#include "fieldmark/study/export/relabelling.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "fieldmark/data/text.hpp"

namespace fieldmark {
namespace {

using Members = std::vector<Labelling*>;

/// A subclass, or one side of an unsure split.
using GroupKey = std::tuple<std::string, std::string, std::string>;

GroupKey group_of(const Labelling& row) { return {row.old_label, row.subclass, row.unsure_group}; }

/// The value that more than half of `members` have.
template <typename Value>
std::optional<Value> majority(const Members& members, const auto& value_of) {
  std::map<Value, std::size_t> votes;
  for (const Labelling* row : members) {
    if (Value value = value_of(*row); 2 * ++votes[value] > members.size()) return value;
  }
  return std::nullopt;
}

/// One list of images in a rename, merge or rejection, and the group that it stands for in this run.
struct Claim {
  const Decision* decision;
  Members named;
  std::optional<GroupKey> group;

  void apply_to(const Members& members) const {
    for (Labelling* row : members)
      row->person_label = decision->label.empty() ? row->old_label : decision->label;
  }
};

class Relabeller {
 public:
  Relabeller(std::vector<Labelling>& rows, const Progress& progress) : progress_(&progress) {
    for (Labelling& row : rows) {
      by_hash_[row.hash].push_back(&row);
      if (!row.subclass.empty() || !row.unsure_group.empty()) groups_[group_of(row)].push_back(&row);
      if (!row.subclass.empty()) numbered_labels_.insert(row.machine_label);
    }
  }

  /// Groups come first, then named images, then moves: the more exact statement wins.
  void apply(const std::vector<Decision>& decisions) const {
    const std::vector<Claim> claims = claims_of(decisions);
    for (const Claim& claim : claims) apply_to_group(claim, claims);
    for (const Claim& claim : claims) claim.apply_to(claim.named);
    for (const Decision& decision : decisions) {
      if (decision.action == Decision::Action::move) move(decision);
      if (numbered_labels_.contains(decision.label))
        note(decision,
             fmt::format(R"("{}" is a subclass's number, which a rerun may change)", decision.label));
    }
  }

 private:
  void note(const Decision& decision, const std::string& text) const {
    progress_->note(fmt::format("{}: {}.", decision.title, text));
  }

  [[nodiscard]] Members rows_with(const std::string& digits, const Decision& decision) const {
    const auto matches = [&](auto entry) {
      return entry != by_hash_.end() && entry->first.starts_with(digits);
    };
    const auto first = by_hash_.lower_bound(digits);
    if (!matches(first)) return {};
    if (matches(std::next(first)))
      throw Error("{}: several images have a hash that starts with {}; give more digits", decision.title,
                  digits);
    return first->second;
  }

  [[nodiscard]] Members find(const NamedImages& images, const Decision& decision) const {
    Members members;
    NamedImages missing;
    for (const auto& digits : images) {
      const Members rows = rows_with(digits, decision);
      if (rows.empty()) missing.push_back(digits);
      members.insert(members.end(), rows.begin(), rows.end());
    }
    if (!missing.empty()) {
      note(decision, fmt::format("the data lacks {} of the {} named images, first {}", missing.size(),
                                 images.size(), missing.front()));
    }
    return members;
  }

  [[nodiscard]] std::optional<GroupKey> matching_group(Members named) const {
    std::erase_if(named, [](const Labelling* row) { return !row->is_judged; });
    const auto group = majority<GroupKey>(named, group_of);
    return group && groups_.contains(*group) ? group : std::nullopt;
  }

  [[nodiscard]] std::vector<Claim> claims_of(const std::vector<Decision>& decisions) const {
    std::vector<Claim> claims;
    for (const Decision& decision : decisions) {
      if (decision.action == Decision::Action::move) continue;
      for (const NamedImages& images : decision.groups) {
        const Members named = find(images, decision);
        if (!named.empty()) claims.push_back({&decision, named, matching_group(named)});
      }
    }
    return claims;
  }

  void apply_to_group(const Claim& claim, const std::vector<Claim>& claims) const {
    const auto disagrees = [&](const Claim& other) {
      return other.group == claim.group && other.decision->label != claim.decision->label;
    };
    if (!claim.group) {
      note(*claim.decision, "no subclass holds most of the named images, so it applies to those alone");
    } else if (std::ranges::any_of(claims, disagrees)) {
      note(*claim.decision,
           "another decision matches the same subclass, so it applies to the named images alone");
    } else {
      claim.apply_to(groups_.at(*claim.group));
    }
  }

  void move(const Decision& decision) const {
    const Members moved = find(decision.groups.front(), decision);
    const auto label = decision.companions.empty()
                           ? decision.label
                           : majority<std::string>(find(decision.companions, decision),
                                                   [](const Labelling& row) { return row.label(); });
    if (!label) return note(decision, R"(no label holds most of the images in "with", so nothing is moved)");
    for (Labelling* row : moved) row->person_label = *label;
  }

  const Progress* progress_;
  std::map<std::string, Members> by_hash_;
  std::map<GroupKey, Members> groups_;
  std::set<std::string> numbered_labels_;
};

}  // namespace

const std::string& Labelling::label() const {
  if (!person_label.empty()) return person_label;
  return machine_label.empty() ? old_label : machine_label;
}

void set_machine_labels(std::vector<Labelling>& rows) {
  std::set<std::string> taken;  // Folded, since labels that differ only by case are read as one.
  std::map<GroupKey, std::string> labels;
  for (const Labelling& row : rows) taken.insert(folded(row.old_label));
  for (Labelling& row : rows) {
    if (row.is_judged) row.machine_label = row.old_label;
    if (row.subclass.empty()) continue;
    std::string& label = labels[group_of(row)];
    for (std::string dashes = "-"; label.empty(); dashes += '-') {
      const auto candidate = fmt::format("{}{}{}", row.old_label, dashes, row.subclass);
      if (taken.insert(folded(candidate)).second) label = candidate;
    }
    row.machine_label = label;
  }
}

void apply_decisions(std::vector<Labelling>& rows, const std::vector<Decision>& decisions,
                     const Progress& progress) {
  Relabeller(rows, progress).apply(decisions);
}

}  // namespace fieldmark
