#include "fieldmark/store/classifier_file.hpp"

#include "fieldmark/encoder/packing.hpp"
#include "fieldmark/store/format.hpp"

namespace fieldmark {
namespace {

/// The shortest decimal that reads back as the same float.
Json exact(float value) { return Json::parse(fmt::format("{}", value)); }

Json mark_json(const Mark& mark) {
  return {{"text", mark.text},          {"weight", exact(mark.weight)}, {"slot", mark.slot},
          {"kind", name_of(mark.kind)}, {"prompt", mark.prompt},        {"average", exact(mark.average)}};
}

Mark parse_mark(const Json& json) {
  return {.text = json.at("text"),
          .slot = json.at("slot"),
          .kind = json.at("kind") == name_of(MarkKind::context) ? MarkKind::context : MarkKind::feature,
          .prompt = json.at("prompt"),
          .weight = json.at("weight"),
          .average = json.at("average")};
}

Appearance parse_appearance(const Json& json) {
  std::vector<std::string> centres;
  Vector reach(json.size());
  for (const Json& entry : json) {
    reach[std::ssize(centres)] = entry.at("reach");
    centres.push_back(from_base64(entry.at("centre")));
  }
  return {unpack_vectors(std::vector<std::string_view>(centres.begin(), centres.end())), reach};
}

}  // namespace

std::string to_text(const ClassifierFile& classifier) {
  const auto& [encoder, classes, appearance, truth_rules] = classifier;
  Json json{
      {"format", format_version},
      {"encoder",
       {{"name", encoder.name}, {"digest", encoder.digest}, {"precision", name_of(encoder.precision)}}}};
  if (!truth_rules) json.update(Json{{"truth_rules", false}, {"note", untested_phrases_note}});
  for (const MarkedClass& marked : classes) {
    Json marks = Json::array();
    for (const Mark& mark : marked.marks) marks.push_back(mark_json(mark));
    json["classes"].push_back({{"name", marked.name}, {"bias", exact(marked.bias)}, {"marks", marks}});
  }
  for (int label = 0; label < appearance.centres.rows(); ++label) {
    json["appearance"].push_back({{"reach", exact(appearance.reach[label])},
                                  {"centre", to_base64(pack_vector(appearance.centres.row(label)))}});
  }
  return to_text(json, 2) + "\n";
}

ClassifierFile read_classifier(const Path& file) {
  if (is_directory(file)) {
    if (exists(file / "classifier.json")) return read_classifier(file / "classifier.json");
    throw Error("{} has no classifier.json; make one with fieldmark run or fieldmark describe",
                file.string());
  }
  return read_json(file, [&](const Json& json) {
    check_format(json, file);
    const Json& encoder = json.at("encoder");
    ClassifierFile read{
        .encoder = {encoder.at("name"), encoder.at("digest"), precision_named(encoder.at("precision"))},
        .appearance = parse_appearance(json.at("appearance")),
        .truth_rules = json.value("truth_rules", true)};
    for (const Json& entry : json.at("classes")) {
      MarkedClass& marked = read.classes.emplace_back(MarkedClass{entry.at("name"), entry.at("bias")});
      for (const Json& mark : entry.at("marks")) marked.marks.push_back(parse_mark(mark));
    }
    if (read.classes.size() < 2) throw Error("{} has fewer than two classes", file.string());
    return read;
  });
}

}  // namespace fieldmark
