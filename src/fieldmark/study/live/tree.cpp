#include "fieldmark/study/live/tree.hpp"

#include <algorithm>
#include <map>

namespace fieldmark {
namespace {

std::vector<int> depths_of(const std::vector<Group>& nodes) {
  std::vector<int> depths(nodes.size());
  for (std::size_t node = 1; node < nodes.size(); ++node) depths[node] = depths[nodes[node].parent] + 1;
  return depths;
}

KeptTree parse_tree(const Json& entry, const Path& folder) {
  KeptTree tree{.name = entry.at("name")};
  for (const Json& node : entry.at("tree")) {
    const int parent = tree.nodes.empty() ? -1 : node.at("parent").get<int>();
    if (!tree.nodes.empty() && (parent < 0 || parent >= std::ssize(tree.nodes)))
      throw Error("{} has a damaged tree for {}", (folder / "result.json").string(), tree.name);
    tree.nodes.push_back(
        {.parent = parent, .accepted = node.contains("split") && node["split"].at("accepted")});
  }
  return tree;
}

}  // namespace

int KeptTree::depth() const { return nodes.empty() ? 0 : std::ranges::max(depths_of(nodes)); }

LiveClass KeptTree::cut(int level) const {
  LiveClass of_class{.name = name, .groups = std::vector<Rows>(nodes.size()), .is_tested = true};
  const std::vector<int> depths = depths_of(nodes);
  std::vector<int> holders = all_rows(nodes.size());
  for (int node = 0; node < std::ssize(nodes); ++node) {
    if (const int parent = nodes[node].parent; parent >= 0) {
      const bool is_made =
          holders[parent] == parent && (level == 0 ? nodes[parent].accepted : depths[node] <= level);
      if (!is_made) holders[node] = holders[parent];
      if (is_made && !nodes[parent].accepted) of_class.is_tested = false;
    }
    std::ranges::copy(nodes[node].rows, std::back_inserter(of_class.groups[holders[node]]));
  }
  return of_class;
}

std::optional<std::vector<KeptTree>> stored_trees(const StoredRun& run) {
  if (run.settings("subclasses").value("cluster", "default") != "default") return std::nullopt;
  std::vector<KeptTree> trees;
  std::map<std::string, std::size_t, std::less<>> places;
  for (const Json& entry : run.result["subclasses"].at("classes")) {
    trees.push_back(parse_tree(entry, run.folder));
    places[trees.back().name] = trees.size() - 1;
  }
  bool has_nodes = false;
  for (int row = 0; row < std::ssize(run.images.rows); ++row) {
    const auto place = places.find(searched_class(run, row));
    if (place == places.end() || run.cell(row, "tree_node").empty()) continue;
    std::vector<Group>& nodes = trees[place->second].nodes;
    nodes[run.index_in(row, "tree_node", nodes.size())].rows.push_back(row);
    has_nodes = true;
  }
  return has_nodes ? std::optional(std::move(trees)) : std::nullopt;
}

std::vector<KeptTree> trees_of(const Subclasses& found, const StoredInputs& stored) {
  std::vector<KeptTree> trees;
  trees.reserve(found.classes.size());
  for (const ClassSubclasses& of_class : found.classes) {
    KeptTree& tree = trees.emplace_back(KeptTree{stored.inputs.classes.names[trees.size()], of_class.tree});
    for (Group& node : tree.nodes) node.rows = node.children.empty() ? take(stored.rows, node.rows) : Rows();
  }
  return trees;
}

}  // namespace fieldmark
