#include "cli/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace fieldmark {
namespace {

constexpr std::size_t most_lines = 30;  // Of any one list; the report has the rest.

using Lines = std::vector<std::string>;

std::string text(const Json& value) { return value.get<std::string>(); }
std::string percent(const Json& share) { return fmt::format("{:.0f}%", 100 * share.get<double>()); }

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

void add_list(Lines& lines, const Lines& list) {
  const auto shown = std::span(list).first(std::min(list.size(), most_lines));
  lines.insert(lines.end(), shown.begin(), shown.end());
  if (shown.size() < list.size())
    lines.push_back(fmt::format("  ... and {} more lines in the report", list.size() - shown.size()));
}

std::string marks_text(const Json& marks) {
  Lines texts;
  for (const Json& mark : marks)
    texts.push_back(text(mark.at("text")) + (mark.at("kind") == "context" ? " [context]" : ""));
  return texts.empty() ? "(no phrase fits)" : fmt::to_string(fmt::join(texts, "; "));
}

void add_marks(Lines& lines, const Json& part) {
  std::set<std::string> subjects;
  std::size_t width = 0;
  for (const Json& entry : part.at("classes")) {
    subjects.insert(text(entry.at("subject")));
    width = std::clamp<std::size_t>(text(entry.at("name")).size(), width, 32);
  }
  lines.push_back(subjects.size() == 1 ? fmt::format("\nField marks of {}", *subjects.begin())
                                       : "\nField marks");
  Lines list;
  for (const Json& entry : part.at("classes")) {
    list.push_back(fmt::format("  {:<{}}  {}{}", text(entry.at("name")), width,
                               subjects.size() > 1 ? text(entry.at("subject")) + ": " : "",
                               marks_text(entry.at("marks"))));
  }
  add_list(lines, list);
}

void add_evaluation(Lines& lines, const Json& part) {
  const Json& evaluation = part.at("evaluation");
  const Json& accuracy = evaluation.at("accuracy");
  lines.push_back(fmt::format(
      "\nThese marks get {} of {} {} images right (95% interval {} to {}; balanced {}; chance {}).",
      percent(accuracy.at("value")), evaluation.at("judged_images").dump(), text(evaluation.at("method")),
      percent(accuracy.at("low")), percent(accuracy.at("high")),
      percent(evaluation.at("balanced_accuracy").at("value")), percent(evaluation.at("chance"))));
  lines.push_back(fmt::format("For comparison, a linear probe gets {}, and nonsense words {}.",
                              percent(evaluation.at("controls").at("probe").at("accuracy").at("value")),
                              percent(evaluation.at("controls").at("nonsense").at("accuracy").at("value"))));
  for (const Json& warning : evaluation.at("warnings")) lines.push_back(text(warning));
  for (const Json& note : part.at("notes")) lines.push_back(text(note));
}

/// A line a class, with its two strongest findings.
void add_context(Lines& lines, std::vector<Json> findings) {
  if (findings.empty()) return;
  lines.emplace_back("\nThe photo, not the subject, gives these classes away");
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Json& finding) { return finding.at("strength").get<double>(); });
  Lines labels;
  std::map<std::string, Lines> by_label;
  for (const Json& finding : findings) {
    Lines& texts = by_label[text(finding.at("label"))];
    if (texts.empty()) labels.push_back(text(finding.at("label")));
    if (texts.size() == 2) continue;
    texts.push_back(fmt::format("{} ({}, against {} of the others)", text(finding.at("text")),
                                percent(finding.at("share")), percent(finding.at("share_elsewhere"))));
  }
  Lines list;
  for (const auto& label : labels)
    list.push_back(fmt::format("  {}: {}", label, fmt::join(by_label[label], "; ")));
  add_list(lines, list);
}

std::string group_line(const std::string& number, const Json& group) {
  const bool is_judged = group.contains("model_accuracy") && !group.at("model_accuracy").is_null();
  return fmt::format("    {} {:>5} images{}{}", number, group.at("images").dump(),
                     is_judged
                         ? fmt::format(" (the model gets {} of {} right)",
                                       percent(group.at("model_accuracy")), group.at("model_images").dump())
                         : "",
                     group.at("marks").is_null() ? "" : "  " + marks_text(group.at("marks")));
}

void add_treatment(Lines& lines, const Json& treatment) {
  const Json& differently = treatment.at("explained_differently");
  if (!differently.is_null()) {
    lines.push_back(
        fmt::format("    The model's decision rests on {} evidence in these groups (likeness {:.2f}).",
                    differently ? "different" : "much the same", treatment.at("likeness").get<double>()));
  }
  if (treatment.at("accuracy_differs"))
    lines.emplace_back("    Its accuracy on them differs by more than chance.");
}

/// Groups that the recurring factor alone accounts for are reported once, with the factor.
Lines split_lines(const Json& entry) {
  const Json& groups = entry.at("groups");
  const bool peculiar =
      std::ranges::any_of(groups, [](const Json& group) { return group.at("peculiar").get<bool>(); });
  Lines lines{fmt::format("  {}: {} groups{} (strength {:.2f})", text(entry.at("name")), groups.size(),
                          peculiar ? "" : ", by the recurring factor", entry.at("strength").get<double>())};
  if (!peculiar && !entry.contains("treatment")) return lines;
  for (const Json& group : groups) lines.push_back(group_line(group.at("subclass").dump() + ".", group));
  if (entry.contains("treatment")) add_treatment(lines, entry.at("treatment"));
  std::set<std::string> followed;
  for (const Json& follows : entry.at("follows"))
    followed.insert(follows.at("source") == "column" ? "the column " + follows.at("name").dump()
                                                     : "the " + text(follows.at("name")));
  if (!followed.empty()) lines.push_back(fmt::format("    The split follows {}.", fmt::join(followed, ", ")));
  return lines;
}

void add_verdicts(Lines& lines, const Json& part) {
  std::vector<Json> ranked = part.at("classes");
  std::ranges::stable_sort(ranked, {}, [](const Json& entry) { return entry.at("rank").get<int>(); });
  std::map<std::string, Lines> names;
  Lines list;
  for (const Json& entry : ranked) {
    names[text(entry.at("verdict"))].push_back(text(entry.at("name")));
    if (entry.at("verdict") == "splits") std::ranges::move(split_lines(entry), std::back_inserter(list));
  }
  const std::size_t splits = names["splits"].size();
  const char* none = names["too_few"].size() == ranked.size()
                         ? "\nNo class is large enough to look for subclasses in"
                         : "\nNo subclasses found";
  lines.push_back(splits == 0 ? none
                              : fmt::format("\n{} of {} {} subclasses", splits,
                                            counted(ranked.size(), "label", "labels"),
                                            splits == 1 ? "hides" : "hide"));
  add_list(lines, list);
  if (splits > 0 && part.value("cluster", "") != "paper")
    lines.emplace_back("  fieldmark export writes these groups as new labels.");
  const auto mention = [&](const char* verdict, std::string_view words) {
    const Lines& all = names[verdict];
    if (!all.empty())
      lines.push_back(fmt::format(
          "  {}: {}.", words,
          all.size() > 8 ? counted(all.size(), "label", "labels") : fmt::to_string(fmt::join(all, ", "))));
  };
  mention("unsure", "Unsure, with a best split in the report");
  mention("no_evidence", "No evidence, though small or overlapping groups can go unseen");
  mention("too_few", "Too few images to judge");
}

void add_model(Lines& lines, const Json& part) {
  const Json& model = part.at("model");
  const std::string layer = text(model.at("layer"));
  lines.emplace_back();
  if (!model.at("accuracy").is_null()) {
    lines.push_back(
        fmt::format("The model{} gets {:.1f}% of {} images right{}.",
                    text(model.at("name")).empty() ? ", trained here," : " " + text(model.at("name")),
                    100 * model.at("accuracy").get<double>(), model.at("images").dump(),
                    model.at("held_out") ? "" : ", though it may have been trained on them"));
  }
  lines.push_back(fmt::format("Subclasses are sought in its {}{}{}.", text(part.at("view")),
                              layer.empty() ? "" : " of " + layer,
                              part.at("group_by") == "predicted" ? ", by predicted class" : ""));
}

void add_paper(Lines& lines, const Json& paper) {
  lines.push_back(fmt::format("\nDBSCAN clusters at eps {}{}, without {} outliers", paper.at("eps").dump(),
                              paper.at("automatic") ? " (chosen)" : "", paper.at("outliers").dump()));
  Lines list;
  for (const Json& entry : paper.at("classes")) {
    const auto sizes = entry.at("clusters").get<std::vector<int>>();
    const auto shown = std::span(sizes).first(std::min<std::size_t>(sizes.size(), 5));
    list.push_back(fmt::format("  {}: {}{}; noise {}; variance {}", text(entry.at("name")),
                               sizes.empty() ? "none" : fmt::to_string(fmt::join(shown, ", ")),
                               shown.size() < sizes.size() ? ", ..." : "", entry.at("noise").dump(),
                               entry.at("variance").dump()));
  }
  add_list(lines, list);
  for (const Json& warning : paper.at("warnings")) lines.push_back(text(warning));
}

void add_subclass_extras(Lines& lines, const Json& part) {
  if (part.value("cluster", "default") != "default")
    lines.push_back(fmt::format("  --cluster {} has no error rate, so these verdicts are only leads.",
                                text(part.at("cluster"))));
  if (!part.at("factor").empty()) lines.emplace_back("\nOne factor recurs across classes");
  for (const Json& level : part.at("factor")) {
    lines.push_back(fmt::format("{} (in {} classes)", group_line(level.at("level").dump() + ".", level),
                                level.at("classes").size()));
  }
  const Json& wrong = part.at("wrong_labels");
  if (!wrong.at("images").empty() || !wrong.at("subclasses").empty()) lines.emplace_back("\nLabels to check");
  for (const Json& group : wrong.at("subclasses")) {
    lines.push_back(fmt::format("  Subclass {} of {} looks like {}.", group.at("subclass").dump(),
                                text(group.at("label")), text(group.at("looks_like"))));
  }
  if (!wrong.at("images").empty())
    lines.push_back(fmt::format("  {} like another class; the report lists them.",
                                counted(wrong.at("images").size(), "image looks", "images look")));
}

}  // namespace

std::string summarise_run(const Json& result, const Path& folder) {
  const Json& data = result.at("data");
  Lines lines{fmt::format("{} in {}{}", counted(data.at("images"), "image", "images"),
                          counted(data.at("classes"), "class", "classes"),
                          data.at("skipped").empty()
                              ? ""
                              : "; " + counted(data.at("skipped").size(), "file", "files") + " skipped")};
  if (!data.at("leaks").empty()) {
    lines.push_back(fmt::format(
        "{} a near-copy or the same individual among the training images, which flatters any accuracy.",
        counted(data.at("leaks").size(), "test image has", "test images have")));
  }
  if (result.contains("describe")) {
    add_marks(lines, result.at("describe"));
    add_evaluation(lines, result.at("describe"));
    add_context(lines, result.at("describe").at("context").get<std::vector<Json>>());
  }
  if (result.contains("subclasses")) {
    const Json& part = result.at("subclasses");
    if (part.contains("model")) add_model(lines, part);
    if (part.contains("paper")) add_paper(lines, part.at("paper"));
    add_verdicts(lines, part);
    add_subclass_extras(lines, part);
  }
  return fmt::format("{}\n\nReport: {}\n", fmt::join(lines, "\n"), (folder / "report.html").string());
}

std::string summarise_predictions(const std::vector<ClassifiedImage>& images) {
  std::string summary;
  for (const ClassifiedImage& image : images) {
    summary +=
        fmt::format("{}: {} ({:.0f}%), not {}{}\n", image.path, image.label,
                    100 * image.prediction.probability, image.runner_up,
                    image.unlike_every_class ? ". But it is unlike every class, so do not trust this" : "");
    for (const auto& reason : image.reason_texts()) summary += fmt::format("    {}\n", reason);
    summary += fmt::format("    baseline {:+.2f}\n", image.baseline());
  }
  return summary;
}

}  // namespace fieldmark
