#include "fieldmark/subclass/wrong_labels.hpp"

#include <array>
#include <map>
#include <optional>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/subclass/neighbours.hpp"
#include "fieldmark/subclass/rows.hpp"
#include "fieldmark/subclass/shared_variation.hpp"

namespace fieldmark {
namespace {

constexpr int component_count = 100;
constexpr std::size_t sample_size = 4000;
constexpr int voter_count = 10;
constexpr int fewest_voters = 5;

// Of an image's neighbours: so many must be of the other class, and so many must be at home for the usual
// member of its own part. Where classes overlap, a rightly labelled image often sits among the others.
constexpr double convincing_share = 0.8;

// A subclass must meet the other class among its neighbours this often, as a share of what it would if the
// two were one population.
constexpr double mingled_share = 0.8;

// A subclass, or a class that has none.
struct Part {
  int label = 0;
  int subclass = -1;
  Rows members;  // Positions in `Survey::rows`.
};

// One row for each individual of each class, in a space where variation within parts is evened out.
struct Survey {
  std::vector<Part> parts;
  Rows rows;
  std::vector<int> part_of;
  Matrix scores;
  Matrix means;              // Of each part.
  std::vector<Rows> voters;  // For each row, the parts of its neighbours.
};

void add_part(Survey& survey, int label, int subclass, const Rows& rows) {
  Part part{label, subclass, {}};
  for (const int row : rows) {
    part.members.push_back(static_cast<int>(survey.rows.size()));
    survey.rows.push_back(row);
    survey.part_of.push_back(static_cast<int>(survey.parts.size()));
  }
  survey.parts.push_back(part);
}

Survey list_parts(const Subclasses& found, std::span<const int> individuals) {
  Survey survey;
  for (int label = 0; label < std::ssize(found.classes); ++label) {
    const ClassSubclasses& entry = found.classes[label];
    for (const Group& group : entry.tree) {
      if (entry.subclasses.empty() ? group.parent < 0 : group.subclass >= 0)
        add_part(survey, label, group.subclass, one_row_each(group.rows, individuals));
    }
  }
  return survey;
}

void project(Survey& survey, const MatrixView& vectors) {
  std::vector<Rows> groups;
  groups.reserve(survey.parts.size());
  for (const Part& part : survey.parts) groups.push_back(take(survey.rows, part.members));
  Random random(0);
  const Lens damping = SharedVariation(vectors, {groups}, random).damping();
  const Projection projection(vectors, sample_of(survey.rows, sample_size, random), damping, component_count);
  survey.scores = projection.scores(vectors, survey.rows);
  survey.means.resize(std::ssize(groups), survey.scores.cols());
  for (int part = 0; part < survey.means.rows(); ++part)
    survey.means.row(part) = mean_of(survey.scores, survey.parts[part].members);
}

void poll_neighbours(Survey& survey, std::span<const int> individuals, const Progress& progress) {
  const Neighbours neighbours(PointSource::of(survey.scores), voter_count, progress, "Checking labels");
  const auto individual_of = [&](int member) {
    return individuals.empty() ? -1 : individuals[survey.rows[member]];
  };
  survey.voters.resize(survey.rows.size());
  parallel_for(survey.rows.size(), [&](int member) {
    survey.voters[member].reserve(neighbours.count());
    for (const Neighbour& near : neighbours.of(member)) {
      if (individual_of(member) < 0 || individual_of(member) != individual_of(near.row))
        survey.voters[member].push_back(survey.part_of[near.row]);
    }
  });
}

double share_of_label(const Survey& survey, int member, int label) {
  const Rows& voters = survey.voters[member];
  const auto votes = std::ranges::count(voters, label, [&](int part) { return survey.parts[part].label; });
  return static_cast<double>(votes) / std::max(static_cast<double>(voters.size()), 1.0);
}

// The part of another class in which `members` have most neighbours, and how many.
std::pair<int, int> rival_of(const Survey& survey, std::span<const int> members, int label) {
  std::map<int, int> votes{{-1, 0}};
  for (const int member : members) {
    for (const int part : survey.voters[member]) {
      if (survey.parts[part].label != label) ++votes[part];
    }
  }
  return *std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; });
}

// Of two parts that mingle, the smaller is the suspect. A class's largest subclass is what its label means.
std::optional<SuspectSubclass> judge_subclass(const Survey& survey, const Part& part) {
  if (part.subclass <= 0) return {};
  const auto [rival, votes] = rival_of(survey, part.members, part.label);
  if (rival < 0 || survey.parts[rival].members.size() <= part.members.size()) return {};
  const auto size = static_cast<double>(part.members.size());
  const auto rival_size = static_cast<double>(survey.parts[rival].members.size());
  const double mingling = votes / (voter_count * size * rival_size / (rival_size + size - 1));
  if (mingling < mingled_share) return {};
  return SuspectSubclass{part.label, part.subclass, survey.parts[rival].label, std::min(mingling, 1.0)};
}

bool is_tidy(const Survey& survey, const Part& part) {
  std::vector<double> shares;
  for (const int member : part.members) shares.push_back(share_of_label(survey, member, part.label));
  return median(shares) >= convincing_share;
}

// The neighbours and the parts' means must agree.
std::optional<SuspectImage> judge_image(const Survey& survey, int member) {
  const int own = survey.part_of[member];
  const int rival = rival_of(survey, std::array{member}, survey.parts[own].label).first;
  if (rival < 0 || survey.voters[member].size() < fewest_voters) return {};
  const double share = share_of_label(survey, member, survey.parts[rival].label);
  const auto distance = [&](int part) { return (survey.scores.row(member) - survey.means.row(part)).norm(); };
  if (share < convincing_share || distance(rival) >= distance(own)) return {};
  return SuspectImage{survey.rows[member], survey.parts[rival].label, share};
}

// What holds for an individual holds for all its rows with that label.
std::vector<SuspectImage> with_copies(const std::vector<SuspectImage>& suspects, std::span<const int> labels,
                                      std::span<const int> individuals) {
  if (individuals.empty()) return suspects;
  const auto key = [&](int row) { return std::pair(individuals[row], labels[row]); };
  std::map<std::pair<int, int>, Rows> copies;
  for (const SuspectImage& suspect : suspects) copies.try_emplace(key(suspect.row));
  for (int row = 0; row < std::ssize(labels); ++row) {
    const auto found = copies.find(key(row));
    if (found != copies.end() && individuals[row] >= 0) found->second.push_back(row);
  }
  std::vector<SuspectImage> all;
  for (const SuspectImage& suspect : suspects) {
    all.push_back(suspect);
    for (const int row : copies[key(suspect.row)]) {
      if (row != suspect.row) all.push_back({row, suspect.looks_like, suspect.confidence});
    }
  }
  return all;
}

}  // namespace

WrongLabels find_wrong_labels(const MatrixView& vectors, std::span<const int> labels,
                              std::span<const int> individuals, const Subclasses& found,
                              const Progress& progress) {
  check_length(labels.size(), vectors.rows(), "labels");
  check_length(found.rows.size(), vectors.rows(), "subclasses");
  if (!individuals.empty()) check_length(individuals.size(), vectors.rows(), "individuals");
  Survey survey = list_parts(found, individuals);
  project(survey, vectors);
  poll_neighbours(survey, individuals, progress);

  WrongLabels wrong;
  for (const Part& part : survey.parts) {
    if (const auto suspect = judge_subclass(survey, part)) {
      wrong.subclasses.push_back(*suspect);
    } else if (is_tidy(survey, part)) {
      for (const int member : part.members) {
        if (const auto image = judge_image(survey, member)) wrong.images.push_back(*image);
      }
    }
  }
  std::ranges::stable_sort(wrong.images, std::greater{}, &SuspectImage::confidence);
  std::ranges::stable_sort(wrong.subclasses, std::greater{}, &SuspectSubclass::confidence);
  wrong.images = with_copies(wrong.images, labels, individuals);
  return wrong;
}

}  // namespace fieldmark
