#include "fieldmark/study/live/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/study/live/tree.hpp"
#include "fieldmark/study/subclasses/clustering.hpp"
#include "fieldmark/study/subclasses/paper_json.hpp"
#include "fieldmark/subclass/paper_clusters.hpp"

namespace fieldmark {
namespace {

constexpr std::size_t groups_shown = 12;
constexpr std::size_t images_shown = 8;

struct Solution {
  std::vector<LiveClass> classes;
  Json details = Json::object();  ///< What only its method has to say.
  std::vector<std::string> notes;
};

/// The largest group first, and its images in the order of their hashes, so that the first few are a sample.
void arrange(LiveClass& of_class, const std::vector<int>& hash_ranks) {
  std::erase_if(of_class.groups, [](const Rows& rows) { return rows.empty(); });
  std::ranges::stable_sort(of_class.groups, std::greater(), &Rows::size);
  const auto rank = [&](int row) { return hash_ranks[row]; };
  for (Rows& rows : of_class.groups) std::ranges::sort(rows, {}, rank);
  std::ranges::sort(of_class.noise, {}, rank);
}

std::vector<int> rank_by_hash(const StoredRun& run) {
  std::vector<std::string_view> hashes(run.images.rows.size());
  for (int row = 0; row < std::ssize(hashes); ++row) hashes[row] = run.cell(row, "hash");
  Rows order = all_rows(hashes.size());
  std::ranges::stable_sort(order, {}, [&](int row) { return hashes[row]; });
  std::vector<int> ranks(order.size());
  for (int rank = 0; rank < std::ssize(order); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

/// An item with a negative label is left out, and one with a negative group is noise.
std::vector<LiveClass> classes_by(const StoredInputs& stored, const std::vector<int>& labels,
                                  const std::vector<int>& groups) {
  std::vector<LiveClass> classes;
  classes.reserve(stored.inputs.classes.names.size());
  for (const auto& name : stored.inputs.classes.names) classes.push_back({.name = name});
  for (std::size_t item = 0; item < labels.size(); ++item) {
    if (labels[item] < 0) continue;
    LiveClass& of_class = classes[labels[item]];
    if (groups[item] >= std::ssize(of_class.groups)) of_class.groups.resize(groups[item] + 1);
    (groups[item] < 0 ? of_class.noise : of_class.groups[groups[item]]).push_back(stored.rows[item]);
  }
  return classes;
}

/// A run by the paper's recipe keeps to the images that it clustered: those held out, less the outliers.
PaperPoints project_like_paper(const StoredRun& run, const StoredInputs& stored) {
  const Json& part = run.result.at("subclasses");
  const MatrixView vectors = stored.inputs.subclass_view().vectors;
  std::vector<int> labels = stored.inputs.classes.labels;
  if (!part.contains("paper"))
    return paper_points(
        vectors, labels,
        part.at("view") == "explanations" && !part.at("settings").value("keep-outliers", false));
  for (std::size_t item = 0; item < labels.size(); ++item) {
    if (run.cell(stored.rows[item], "role").empty()) labels[item] = -1;
  }
  if (std::ranges::max(labels) < 0)
    throw Error("{} has no clustered rows", (run.folder / "images.csv").string());
  PaperPoints points = paper_points(vectors, labels, false);
  points.outliers = part["paper"].at("outliers");
  return points;
}

Json class_json(const StoredRun& run, const LiveClass& of_class) {
  const auto group_json = [&](const Rows& rows) {
    return Json{{"images", rows.size()}, {"random", run.short_hashes(rows, images_shown)}};
  };
  Json groups = Json::array();
  std::size_t images = of_class.noise.size();
  for (const Rows& rows : of_class.groups) {
    images += rows.size();
    if (groups.size() < groups_shown) groups.push_back(group_json(rows));
  }
  return {{"name", of_class.name},        {"images", images},
          {"tested", of_class.is_tested}, {"group_count", of_class.groups.size()},
          {"groups", std::move(groups)},  {"noise", group_json(of_class.noise)}};
}

}  // namespace

class Reclusterer::Methods {
 public:
  Methods(const StoredRun& run, const Progress& progress) : run_(&run), progress_(&progress) {}

  Solution solve(const ClusterRequest& request) {
    if (!std::isfinite(request.eps) || request.eps < 0) throw UsageError("eps cannot be negative");
    if (request.level < 0) throw UsageError("the level cannot be negative");
    const std::scoped_lock lock(mutex_);
    Solution solution = by_method(request);
    if (hash_ranks_.empty()) hash_ranks_ = rank_by_hash(*run_);
    for (LiveClass& of_class : solution.classes) arrange(of_class, hash_ranks_);
    return solution;
  }

 private:
  Solution by_method(const ClusterRequest& request) {
    if (request.method == "default") return by_tree(request.level);
    if (request.method == "paper") return by_paper(request.eps);
    if (request.method == "mixture") return by_mixture();
    throw UsageError("the method is default, paper or mixture, not \"{}\"", request.method);
  }

  StoredInputs& stored() {
    if (!stored_) stored_ = subclass_inputs(*run_);
    return *stored_;
  }

  /// By a method that has no setting to change.
  Subclasses search(const std::string& method) {
    Inputs& inputs = stored().inputs;
    if (inputs.individuals.empty())
      inputs.identify_individuals(run_->settings("subclasses").value("individual", ""));
    ViewOptions options;
    options.cluster = method;
    return cluster_view(inputs.subclass_view(), inputs.classes, inputs.individuals, options, inputs.seed,
                        *progress_)
        .found;
  }

  Solution by_tree(int level) {
    if (!trees_) trees_ = stored_trees(*run_);
    if (!trees_) {
      trees_ = trees_of(search("default"), stored());
      tree_notes_ = stored().notes;
    }
    Solution solution{.notes = tree_notes_};
    int depth = 0;
    for (const KeptTree& tree : *trees_) {
      solution.classes.push_back(tree.cut(level));
      depth = std::max(depth, tree.depth());
    }
    solution.details = {{"level", std::min(level, depth)}, {"levels", depth}};
    return solution;
  }

  Solution by_paper(double eps) {
    const Inputs& inputs = stored().inputs;
    if (!points_) points_ = project_like_paper(*run_, stored());
    const PaperClusters clusters =
        cluster_like_paper(*points_, static_cast<int>(inputs.classes.names.size()), eps);
    return {
        classes_by(stored(), points_->labels, clusters.clusters),
        {{"paper", paper_json(*points_, clusters, inputs.classes.names)},
         {"split", std::ranges::count(clusters.found.classes, Verdict::splits, &ClassSubclasses::verdict)}},
        stored().notes};
  }

  Solution by_mixture() {
    if (!mixed_) {
      const std::vector<Membership> members = search("mixture").rows;
      std::vector<int> groups(members.size());
      std::ranges::transform(members, groups.begin(),
                             [](const Membership& member) { return std::max(member.subclass, 0); });
      mixed_ = classes_by(stored(), stored().inputs.classes.labels, groups);
    }
    return {.classes = *mixed_, .notes = stored().notes};
  }

  const StoredRun* run_;
  const Progress* progress_;
  std::mutex mutex_;
  std::vector<int> hash_ranks_;
  std::optional<StoredInputs> stored_;
  std::optional<std::vector<KeptTree>> trees_;
  std::vector<std::string> tree_notes_;
  std::optional<PaperPoints> points_;
  std::optional<std::vector<LiveClass>> mixed_;
};

Reclusterer::Reclusterer(const StoredRun& run, const Progress& progress)
    : run_(&run), methods_(std::make_unique<Methods>(run, progress)) {}

Reclusterer::~Reclusterer() = default;

Json Reclusterer::summary(const ClusterRequest& request) {
  const Stopwatch stopwatch;
  const Solution solution = methods_->solve(request);
  Json json{{"method", request.method},
            {"tested", std::ranges::all_of(solution.classes, &LiveClass::is_tested)},
            {"notes", solution.notes},
            {"classes", Json::array()}};
  json.update(solution.details);
  for (const LiveClass& of_class : solution.classes) json["classes"].push_back(class_json(*run_, of_class));
  json["seconds"] = figure(stopwatch.seconds());
  return json;
}

std::string Reclusterer::table(const ClusterRequest& request) {
  std::vector<std::optional<std::string>> groups(run_->images.rows.size());
  for (const LiveClass& of_class : methods_->solve(request).classes) {
    for (const int row : of_class.noise) groups[row] = "";
    for (std::size_t group = 0; group < of_class.groups.size(); ++group) {
      for (const int row : of_class.groups[group]) groups[row] = std::to_string(group + 1);
    }
  }
  Table table{.columns = {"path", "class", "group", "hash", "data_row"}};
  for (int row = 0; row < std::ssize(groups); ++row) {
    if (!groups[row]) continue;
    const auto cell = [&](std::string_view column) { return std::string(run_->cell(row, column)); };
    table.rows.push_back({cell("path"), std::string(searched_class(*run_, row)), *groups[row], cell("hash"),
                          cell("data_row")});
  }
  return to_csv(table);
}

}  // namespace fieldmark
