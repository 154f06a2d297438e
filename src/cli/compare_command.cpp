#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/summary.hpp"
#include "fieldmark/study/compare/compare.hpp"

namespace fieldmark {
namespace {

using Cells = std::vector<std::string>;

std::string text_of(const Json& value) { return value.get<std::string>(); }

std::string interval(const Json& estimate, const char* form) {
  const auto points = [&](const char* key) {
    return fmt::format(fmt::runtime(form), 100 * estimate[key].get<double>());
  };
  return fmt::format("{:>5} ({} to {})", points("value"), points("low"), points("high"));
}

std::string title_of(const Json& row) {
  return text_of(row.at("title")) + (row.at("uses_class_names") == true ? " *" : "");
}

Cells cells_of(const Json& row) {
  const Json& margin = row.at("margin");
  const std::string model = text_of(row.at("model"));
  return {row.at("templates") == true ? "  with templates" : title_of(row),
          interval(row.at("accuracy"), "{:.1f}"),
          row.at("method") == "ours" ? "" : interval(row.at("ours_minus_row"), "{:+.1f}"),
          margin.at("unit") == "cosine" ? fmt::format("{:.4f} cosine", margin.at("score").get<double>())
                                        : fmt::format("{:.2f} logit", margin.at("score").get<double>()),
          fmt::format("{:.2f}", margin.at("probability").get<double>()),
          fmt::format("{:.1f}", row.at("seconds").get<double>()),
          row.at("requests").dump(),
          text_of(row.at("mutator")) + (model.empty() ? "" : ": " + model)};
}

/// A row's last cell may run on, and widens no column.
std::string aligned(const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      text += fmt::format("{:<{}}  ", row[column], widths[column]);
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace

std::string summarise_comparison(const Json& part, const Path& folder) {
  std::vector<Cells> rows{
      {"Method", "Accuracy, %", "Ours less this", "Margin", "In prob.", "Seconds", "Requests", "Phrases by"}};
  bool has_names = false;
  for (const Json& row : part.at("rows")) {
    rows.push_back(row.at("ran") == true ? cells_of(row)
                                         : Cells{title_of(row), "Not run. " + text_of(row.at("reason"))});
    has_names = has_names || row.at("uses_class_names") == true;
  }
  std::string text =
      fmt::format("Judged on {} {} images, with 95% intervals; chance is {:.0f}%. Encoder: {}\n\n{}\n",
                  part.at("judged_images").dump(), text_of(part.at("method")),
                  100 * part.at("chance").get<double>(), text_of(part.at("encoder")), aligned(rows));
  if (has_names) text += "* Is told the class names.\n";
  for (const Json& note : part.at("notes")) text += text_of(note) + "\n";
  if (part.contains("llm")) {
    const Json& llm = part.at("llm");
    text += fmt::format(
        "The LLM got {} requests ({} and {} tokens in and out), and {} more came from the cache.\n",
        llm.at("requests").dump(), llm.at("prompt_tokens").dump(), llm.at("completion_tokens").dump(),
        llm.at("cached").dump());
  }
  return text + fmt::format("Each row's phrases are in the report: {}\n", (folder / "report.html").string());
}

Job compare_command(Arguments& arguments) {
  const auto request = std::make_shared<CompareRequest>();
  arguments.positional("DATA", request->data.path, data_help);
  arguments.output(request->folder, run_help);
  arguments.options(*request);
  return [request](const Progress& progress) {
    return summarise_comparison(compare(*request, progress), request->folder);
  };
}

}  // namespace fieldmark
