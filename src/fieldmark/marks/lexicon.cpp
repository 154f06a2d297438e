#include "fieldmark/marks/lexicon.hpp"

#include <algorithm>
#include <cctype>

#include "fieldmark/base/json.hpp"

namespace fieldmark {
namespace {

using Texts = std::vector<std::string>;

Slot parse_slot(const Json& json, const Json& shared) {
  Slot slot{.name = json.at("name"),
            .kind = json.value("kind", "feature") == "context" ? MarkKind::context : MarkKind::feature,
            .rivals = json.value("rivals", Texts()),
            .qualifiers = json.value("qualifiers", Texts()),
            .part = json.value("part", ""),
            .colour = json.value("colour", false),
            .absence = json.value("absence", false)};
  slot.phrase = json.value("phrase", slot.phrase);
  slot.prompt = json.value("prompt", slot.prompt);
  for (const std::string& value : json.at("values").get<Texts>()) {
    const Texts values =
        value.starts_with('@') ? shared.at("lists").at(value.substr(1)).get<Texts>() : Texts{value};
    slot.values.insert(slot.values.end(), values.begin(), values.end());
  }
  if (slot.phrase.find("{}") == std::string::npos || slot.values.size() + slot.rivals.size() < 2) {
    throw Error("the slot \"{}\" needs {{}} in its phrase, and two values or rivals", slot.name);
  }
  return slot;
}

std::vector<Slot> parse_slots(const Json& own, const Texts& groups, const Json& shared) {
  std::vector<Slot> slots;
  for (const Json& slot : own) slots.push_back(parse_slot(slot, shared));
  for (const std::string& group : groups) {
    for (const Json& slot : shared.at("groups").at(group)) slots.push_back(parse_slot(slot, shared));
  }
  return slots;
}

/// Lower case, with no article and a space at each end, so that whole words can be searched for.
std::string search_form(const std::string& words) {
  std::string form = " " + words + " ";
  for (char& letter : form)
    letter = letter == '-' ? ' ' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const std::string_view article : {" a ", " an ", " the "}) {
    if (form.starts_with(article)) form.erase(0, article.size() - 1);
  }
  return form;
}

}  // namespace

// The noun of a phrase comes last, or before "of": "a bird feeder" is no bird, and "the leaf of a bean" a
// leaf.
Subject Lexicon::subject_called(const std::string& words) const {
  const std::string whole = search_form(words);
  const std::string head = whole.substr(0, std::min(whole.find(" of "), whole.size() - 1) + 1);
  Subject called = general;
  std::size_t longest = 0;
  for (const Subject& subject : subjects) {
    for (const std::string& alias : subject.aliases) {
      const std::string form = search_form(alias);
      if (form.size() <= longest || (form != whole && !head.ends_with(form))) continue;
      called = subject;
      longest = form.size();
    }
  }
  called.name = with_article(words);
  return called;
}

Lexicon parse_lexicon(const EmbeddedFiles& files) {
  Lexicon lexicon;
  const Json shared = parse_json(files.at("shared.json"), "shared.json", [&](const Json& json) {
    lexicon.context = parse_slots(Json::array(), json.at("always").get<Texts>(), json);
    lexicon.small_parts = json.value("small parts", Texts());
    return json;
  });
  for (const auto& [name, text] : files) {
    if (name == "shared.json") continue;
    Subject subject = parse_json(text, std::string(name), [&](const Json& json) {
      return Subject{.name = json.at("subject"),
                     .aliases = json.value("aliases", Texts()),
                     .looks_like = json.at("looks_like").get<Texts>(),
                     .slots = parse_slots(json.at("slots"), json.value("include", Texts()), shared),
                     .fills_frame = json.value("fills_frame", false)};
    });
    if (subject.looks_like.empty() && name != "general.json")
      throw Error("{} needs a looks_like caption", name);
    subject.aliases.push_back(subject.name);
    subject.aliases.emplace_back(name.substr(0, name.find('.')));
    (name == "general.json" ? lexicon.general : lexicon.subjects.emplace_back()) = std::move(subject);
  }
  return lexicon;
}

}  // namespace fieldmark
