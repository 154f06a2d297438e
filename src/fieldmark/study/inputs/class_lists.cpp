#include "fieldmark/study/inputs/class_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "fieldmark/base/error.hpp"
#include "fieldmark/data/text.hpp"

namespace fieldmark {

int take_class(std::string_view& rest, char separator, const std::vector<std::string>& names,
               std::string_view option) {
  constexpr std::size_t most_listed = 30;
  for (std::string_view name = rest;; name = name.substr(0, name.rfind(separator))) {
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = std::ranges::find(names, folded(name), folded);
    if (found != names.end()) {
      rest.remove_prefix(std::min(name.size() + 1, rest.size()));
      return static_cast<int>(found - names.begin());
    }
    if (name.find(separator) == std::string_view::npos) {
      throw UsageError("{} names \"{}\", which is not a class. The classes are {}{}", option, name,
                       fmt::join(std::span(names).first(std::min(names.size(), most_listed)), ", "),
                       names.size() > most_listed ? ", ..." : "");
    }
  }
}

void keep_only(Dataset& dataset, const std::vector<std::string>& lists) {
  if (lists.empty()) return;
  const std::vector<std::string> names = classes_of(dataset.items).names;
  std::set<std::string> listed;
  for (std::string_view rest : lists) {
    while (!rest.empty()) listed.insert(names[take_class(rest, ',', names, "--only")]);
  }
  if (listed.size() < 2) throw UsageError("--only needs two classes or more, as in --only A,B");
  std::erase_if(dataset.items, [&](const Item& item) { return !listed.contains(item.label); });
}

}  // namespace fieldmark
