#include "fieldmark/store/classifier_file.hpp"

#include <cmath>
#include <limits>

#include "fieldmark/encoder/packing.hpp"
#include "fieldmark/store/format.hpp"
#include "fieldmark/store/run_folder.hpp"

namespace fieldmark {
namespace {

/// The shortest decimal that reads back as the same float.
Json exact(float value) { return Json::parse(fmt::format("{}", value)); }

Json mark_json(const Mark& mark) {
  return {{"text", mark.text},          {"weight", exact(mark.weight)}, {"slot", mark.slot},
          {"kind", name_of(mark.kind)}, {"prompt", mark.prompt},        {"average", exact(mark.average)}};
}

/// JSON has numbers that are infinite as a float.
float float_of(const Json& json, const Path& file) {
  const double value = json;
  if (std::abs(value) > std::numeric_limits<float>::max())
    throw Error("{} holds {}, which is too large a number", file.string(), value);
  return static_cast<float>(value);
}

Mark parse_mark(const Json& json, const Path& file) {
  return {.text = json.at("text"),
          .slot = json.at("slot"),
          .kind = json.at("kind") == name_of(MarkKind::context) ? MarkKind::context : MarkKind::feature,
          .prompt = json.at("prompt"),
          .weight = float_of(json.at("weight"), file),
          .average = float_of(json.at("average"), file)};
}

Appearance parse_appearance(const Json& json, const Path& file) {
  std::vector<std::string> centres;
  Vector reach(json.size());
  for (const Json& entry : json) {
    reach[std::ssize(centres)] = float_of(entry.at("reach"), file);
    centres.push_back(from_base64(entry.at("centre")));
    const std::size_t size = centres.back().size();
    if (size == 0 || size % sizeof(float) != 0 || size != centres.front().size())
      throw Error("{} has a damaged centre in its appearance", file.string());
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
  if (!encoder.fingerprint.empty()) json["encoder"]["fingerprint"] = encoder.fingerprint;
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
  const bool is_run = is_directory(file);
  const RunReading reading(is_run ? file : file.parent_path());
  const Path named = is_run ? file / "classifier.json" : file;
  if (is_run && !exists(named))
    throw Error("{} has no classifier.json; make one with fieldmark run or fieldmark describe",
                file.string());
  return parse_classifier(read_file(named), named);
}

ClassifierFile parse_classifier(std::string_view text, const Path& file) {
  return parse_json(text, file.string(), [&](const Json& json) {
    check_format(json, file);
    const Json& encoder = json.at("encoder");
    // The inner type is named, or GCC 12 destroys it twice if a later member throws.
    ClassifierFile read{.encoder = EncoderIdentity{encoder.at("name"), encoder.at("digest"),
                                                   precision_named(encoder.at("precision")),
                                                   encoder.value("fingerprint", "")},
                        .appearance = parse_appearance(json.at("appearance"), file),
                        .truth_rules = json.value("truth_rules", true)};
    for (const Json& entry : json.at("classes")) {
      MarkedClass& marked =
          read.classes.emplace_back(MarkedClass{entry.at("name"), float_of(entry.at("bias"), file)});
      for (const Json& mark : entry.at("marks")) marked.marks.push_back(parse_mark(mark, file));
    }
    if (read.classes.size() < 2) throw Error("{} has fewer than two classes", file.string());
    if (read.appearance.centres.rows() != std::ssize(read.classes))
      throw Error("{} needs an appearance for each of its classes", file.string());
    return read;
  });
}

}  // namespace fieldmark
