#include "fieldmark/study/subclasses/part.hpp"

#include <algorithm>

#include "fieldmark/base/stopwatch.hpp"
#include "fieldmark/base/tally.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/study/subclasses/class_maps.hpp"
#include "fieldmark/study/subclasses/clustered_classes.hpp"
#include "fieldmark/study/subclasses/columns.hpp"
#include "fieldmark/study/subclasses/covariates.hpp"
#include "fieldmark/study/subclasses/introspection.hpp"
#include "fieldmark/study/subclasses/naming.hpp"
#include "fieldmark/subclass/wrong_labels.hpp"

namespace fieldmark {
namespace {

/// Subclasses and the factor's levels are numbered from 1 for people; none is null.
Json number_json(int index) { return index < 0 ? Json() : Json(index + 1); }

/// The subclasses, or the sides of an unsure split, as places in the tree.
std::vector<int> offered_groups(const ClassSubclasses& of_class) {
  if (of_class.verdict == Verdict::unsure) return of_class.tree.front().children;
  std::vector<int> groups(of_class.subclasses.size());
  std::ranges::transform(of_class.subclasses, groups.begin(), &Subclass::group);
  return groups;
}

template <typename Holder>
std::vector<Rows> rows_of(const std::vector<Holder>& holders) {
  std::vector<Rows> rows(holders.size());
  std::ranges::transform(holders, rows.begin(), &Holder::rows);
  return rows;
}

/// The result as it would be if every unsure split were taken.
Subclasses with_unsure_splits(Subclasses found) {
  for (ClassSubclasses& of_class : found.classes) {
    if (of_class.verdict != Verdict::unsure) continue;
    for (const int side : offered_groups(of_class)) {
      for (const int row : of_class.tree[side].rows)
        found.rows[row].subclass = static_cast<int>(of_class.subclasses.size());
      of_class.subclasses.push_back({.group = side});
    }
  }
  return found;
}

Json marks_json(const std::vector<Mark>& marks) {
  Json json = Json::array();
  for (const Mark& mark : marks) {
    json.push_back({{"text", mark.text},
                    {"slot", mark.slot},
                    {"kind", name_of(mark.kind)},
                    {"support", figure(mark.support)},
                    {"support_elsewhere", figure(mark.support_elsewhere)}});
  }
  return json;
}

/// The context slots that a split follows, by the rules of the bias audit: each slot once, at its strongest.
Json context_followed(const std::vector<ContextFinding>& findings, const std::vector<Rows>& groups) {
  Json json = Json::array();
  for (const ContextFinding& finding : findings) {
    if (&*std::ranges::find(findings, finding.slot, &ContextFinding::slot) != &finding) continue;
    double agreeing = 0;
    double images = 0;
    for (const Rows& group : groups) images += static_cast<double>(group.size());
    for (const ContextFinding& other : findings) {
      if (other.slot == finding.slot)
        agreeing += other.strength() * static_cast<double>(groups[other.label].size());
    }
    json.push_back({{"source", "context"},
                    {"name", finding.slot},
                    {"subclass", number_json(finding.label)},
                    {"inside", finding.text},
                    {"elsewhere", finding.text_elsewhere},
                    {"agreement", figure(finding.strength())},
                    {"overall_agreement", figure(agreeing / images)},
                    {"p_value", figure(finding.p_value)}});
  }
  return json;
}

class SubclassReport {
 public:
  SubclassReport(const Inputs& inputs, const Words& words, const Subclasses& found)
      : inputs_(&inputs), words_(&words), found_(&found) {}

  [[nodiscard]] Json class_entry(int label) const {
    const ClassSubclasses& of_class = found_->classes[label];
    const std::vector<Rows> groups = rows_of(take(of_class.tree, offered_groups(of_class)));
    const bool is_unsure = of_class.verdict == Verdict::unsure;
    const FoundMarks names = name(groups);
    const Rows rows = of_class.tree.empty() ? Rows() : of_class.tree.front().rows;
    return {{"name", inputs_->classes.names[label]},
            {"verdict", name_of(of_class.verdict)},
            {"rank", of_class.rank},
            {"strength", figure(of_class.strength)},
            {"p_value", figure(of_class.p_value)},
            {"images", rows.size()},
            {"examples", inputs_->hashes(rows, 4)},
            {"individuals", of_class.individuals},
            {"smallest_visible", of_class.smallest_visible},
            {"groups", is_unsure ? Json::array() : subclass_entries(of_class, groups, names)},
            {"best_split", is_unsure ? group_entries(groups, names) : Json::array()},
            {"follows", context_followed(names.context, groups)},
            {"tree", tree(of_class)}};
  }

  [[nodiscard]] Json factor() const {
    const std::vector<Rows> levels = rows_of(found_->factor);
    std::vector<Rows> compared = levels;
    if (levels.size() == 1) compared.push_back(rest_of_its_classes(found_->factor.front()));
    Json entries = group_entries(levels, name(compared));
    for (int level = 0; level < std::ssize(levels); ++level) {
      entries[level]["level"] = number_json(level);
      entries[level]["classes"] = take(inputs_->classes.names, found_->factor[level].classes);
      entries[level]["typical"] =
          inputs_->hashes(with_role(inputs_->in_hash_order(levels[level]), Role::typical), 8);
    }
    return entries;
  }

 private:
  [[nodiscard]] Rows with_role(Rows rows, Role role) const {
    std::erase_if(rows, [&](int row) { return found_->rows[row].role != role; });
    return rows;
  }

  [[nodiscard]] Rows rest_of_its_classes(const FactorLevel& level) const {
    Rows rows;
    for (const int label : level.classes) {
      std::ranges::copy_if(found_->classes[label].tree.front().rows, std::back_inserter(rows),
                           [&](int row) { return found_->rows[row].factor_level < 0; });
    }
    return rows;
  }

  /// Empty where the job has no encoder of phrases.
  [[nodiscard]] FoundMarks name(const std::vector<Rows>& groups) const {
    const bool comparable = groups.size() > 1 && std::ranges::none_of(groups, &Rows::empty);
    if (!comparable || !inputs_->embedding || !inputs_->embedder->encoder().has_text_tower()) return {};
    return name_groups(groups, *inputs_, *words_);
  }

  /// Sibling groups, each with its rows from the most to the least typical.
  [[nodiscard]] Json group_entries(const std::vector<Rows>& groups, const FoundMarks& names) const {
    Json entries = Json::array();
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const Rows backwards(groups[group].rbegin(), groups[group].rend());
      entries.push_back(
          {{"images", groups[group].size()},
           {"marks", names.classifier.empty() ? Json() : marks_json(names.classifier[group].marks)},
           {"typical", inputs_->hashes(groups[group], 8)},
           {"random", inputs_->hashes(inputs_->in_hash_order(groups[group]), 16)},
           {"borderline", inputs_->hashes(with_role(backwards, Role::borderline), 4)},
           {"outlying", inputs_->hashes(with_role(backwards, Role::outlying), 4)}});
    }
    return entries;
  }

  [[nodiscard]] Json subclass_entries(const ClassSubclasses& of_class, const std::vector<Rows>& groups,
                                      const FoundMarks& names) const {
    Json entries = group_entries(groups, names);
    for (int index = 0; index < std::ssize(groups); ++index) {
      entries[index]["subclass"] = number_json(index);
      entries[index]["factor"] = number_json(of_class.subclasses[index].factor_level);
      entries[index]["peculiar"] = of_class.subclasses[index].peculiar;
    }
    return entries;
  }

  [[nodiscard]] Json tree(const ClassSubclasses& of_class) const {
    Json nodes = Json::array();
    const bool is_shown = of_class.verdict == Verdict::splits || of_class.verdict == Verdict::unsure;
    for (const Group& group : of_class.tree) {
      Json& node = nodes.emplace_back(Json{{"parent", group.parent < 0 ? Json() : Json(group.parent)},
                                           {"images", group.rows.size()},
                                           {"subclass", number_json(group.subclass)},
                                           {"typical", inputs_->hashes(group.rows, is_shown ? 3 : 0)}});
      if (group.children.empty()) continue;
      node["split"] = {{"accepted", group.accepted},
                       {"strength", figure(group.strength)},
                       {"p_value", figure(group.p_value)}};
    }
    return nodes;
  }

  const Inputs* inputs_;
  const Words* words_;
  const Subclasses* found_;
};

void add_confounds(Json& classes, const Inputs& inputs, const Subclasses& found) {
  Rows rows = all_rows(found.rows.size());
  std::erase_if(rows, [&](int row) { return found.rows[row].subclass < 0; });
  if (rows.empty()) return;
  const Covariates covariates = gather_covariates(inputs, rows);
  for (const Confound& confound : find_confounds(found, covariates.values, inputs.individuals)) {
    const CovariateName& name = covariates.names[confound.covariate];
    classes[confound.label]["follows"].push_back({{"source", name.source},
                                                  {"name", name.name},
                                                  {"subclass", number_json(confound.subclass)},
                                                  {"inside", name.text_of(confound.value_inside)},
                                                  {"elsewhere", name.text_of(confound.value_elsewhere)},
                                                  {"agreement", figure(confound.agreement)},
                                                  {"overall_agreement", figure(confound.overall_agreement)},
                                                  {"p_value", figure(confound.p_value)}});
  }
}

/// An explanation is made for the label, and so cannot be a witness against it.
WrongLabels wrong_labels(const Inputs& inputs, const Subclasses& found, const ViewOptions& options,
                         const Progress& progress) {
  const auto search = [&](const MatrixView& vectors) {
    return find_wrong_labels(vectors, inputs.classes.labels, inputs.individuals, found, progress);
  };
  if (inputs.subclass_view().name != "explanations") return search(inputs.subclass_view().vectors);
  if (inputs.embedding) return search(inputs.embedded());
  if (options.layer == "input") return {};
  return search(inputs.model->activations(all_rows(found.rows.size())).vectors);
}

Json wrong_labels_json(const Inputs& inputs, const WrongLabels& wrong) {
  const auto& names = inputs.classes.names;
  Json json{{"images", Json::array()}, {"subclasses", Json::array()}};
  for (const auto& [row, looks_like, confidence] : wrong.images) {
    const Item& item = inputs.dataset.items[row];
    json["images"].push_back({{"path", item.path},
                              {"hash", item.hash},
                              {"label", item.label},
                              {"looks_like", names[looks_like]},
                              {"confidence", figure(confidence)}});
  }
  for (const auto& [label, subclass, looks_like, confidence] : wrong.subclasses) {
    json["subclasses"].push_back({{"label", names[label]},
                                  {"subclass", number_json(subclass)},
                                  {"looks_like", names[looks_like]},
                                  {"confidence", figure(confidence)}});
  }
  return json;
}

}  // namespace

Part subclass_part(const Inputs& inputs, const Words& words, const ViewOptions& options,
                   const Progress& progress) {
  const Stopwatch stopwatch;
  const Clustering clustering =
      cluster_view(inputs.subclass_view(), clustered_classes(inputs, options, progress), inputs.individuals,
                   options, inputs.seed, progress);
  const Subclasses& found = clustering.found;
  const double seconds = stopwatch.seconds();
  const SubclassReport report(inputs, words, found);
  Json classes = Json::array();
  Tally tally(progress, "Naming subclasses", inputs.embedding ? found.classes.size() : 0);
  for (int label = 0; label < std::ssize(found.classes); ++label) {
    classes.push_back(report.class_entry(label));
    if (inputs.embedding) tally.add(1);
  }
  const Subclasses offered = with_unsure_splits(found);
  add_confounds(classes, inputs, offered);
  add_class_maps(classes, inputs, found);
  const bool by_prediction = options.groups_by_prediction();
  const bool judges_labels = options.cluster != "paper" && !by_prediction;
  const ModelSummary model =
      inputs.model ? inputs.model->summary() : ModelSummary();  // Before other views are made.
  Json result{{"view", inputs.subclass_view().name},
              {"cluster", options.cluster},
              {"group_by", by_prediction ? "predicted" : "label"},
              {"classes", std::move(classes)},
              {"factor", report.factor()},
              {"wrong_labels",
               wrong_labels_json(
                   inputs, judges_labels ? wrong_labels(inputs, found, options, progress) : WrongLabels())},
              {"seconds", {{"search", figure(seconds)}}}};
  if (!clustering.paper.is_null()) result["paper"] = clustering.paper;
  if (inputs.model)
    add_introspection(result, inputs, model, offered,
                      by_prediction ? inputs.model->predicted() : inputs.model->labels());
  return {.name = "subclasses",
          .result = std::move(result),
          .columns = subclass_columns(inputs, clustering, offered)};
}

}  // namespace fieldmark
