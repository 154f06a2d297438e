#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "fieldmark/study/bridge/bridge.hpp"

namespace fieldmark {

std::string summarise_bridge(const Json& part, const Path& folder) {
  constexpr std::string_view row = "{:<22}{:>10}{:>14}{:>14}{:>22}\n";
  std::string text =
      fmt::format(row, "Recipe", "Mean ARI", "Found again", "Ranked first", "Other classes split");
  const std::size_t others = part.at("classes").size() - 2;
  for (const Json& recipe : part.at("recipes")) {
    const auto pairs = recipe.at("pairs").get<std::size_t>();
    const auto share = [&](const char* key, std::size_t all) {
      return fmt::format("{} of {}", recipe[key].dump(), all);
    };
    text += fmt::format(row, recipe.at("name").get<std::string>(),
                        fmt::format("{:.2f}", recipe.at("mean_ari").get<double>()), share("found", pairs),
                        share("ranked_first", pairs), share("others_split", pairs * others));
  }
  for (const Json& note : part.at("notes")) text += "\n" + note.get<std::string>();
  return fmt::format("{}\n\nScores: {}\nReport: {}\n", text, (folder / "pairs.csv").string(),
                     (folder / "report.html").string());
}

Job bridge_command(Arguments& arguments) {
  const auto request = std::make_shared<BridgeRequest>();
  arguments.positional("DATA", request->data.path, data_help);
  arguments.output(request->folder, run_help);
  arguments.options(*request);
  return [request](const Progress& progress) {
    return summarise_bridge(bridge(*request, progress).at("bridge"), request->folder);
  };
}

}  // namespace fieldmark
