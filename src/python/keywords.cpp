#include <fmt/format.h>

#include <algorithm>

#include "python/binding.hpp"
#include "python/encoder.hpp"
#include "python/workers.hpp"

namespace fieldmark {
namespace {

[[noreturn]] void refuse(const char* name, const char* wanted, nb::handle given) {
  throw nb::type_error(
      fmt::format("{} must be {}, not {:.80}", keyword_of(name), wanted, nb::repr(given).c_str()).c_str());
}

bool is_text(nb::handle given) { return nb::isinstance<nb::str>(given) || nb::hasattr(given, "__fspath__"); }

bool is_number(nb::handle given) { return nb::hasattr(given, "__float__") && !nb::hasattr(given, "__len__"); }

/// A string, a path or a number, or a list of those with commas between, as the command line has it.
std::string text_of(const char* name, nb::handle given) {
  if (is_text(given)) return nb::cast<Path>(given).string();
  if (is_number(given) && !nb::isinstance<nb::bool_>(given)) return nb::str(given).c_str();
  if (!nb::isinstance<nb::list>(given) && !nb::isinstance<nb::tuple>(given)) refuse(name, "a string", given);
  std::vector<std::string> texts;
  for (const nb::handle entry : given) texts.push_back(text_of(name, entry));
  return fmt::to_string(fmt::join(texts, ","));
}

template <typename Number>
Number number_of(const char* name, const char* wanted, nb::handle given) {
  Number number{};
  const bool fits = std::is_integral_v<Number> ? nb::hasattr(given, "__index__") : is_number(given);
  if (!fits || nb::isinstance<nb::bool_>(given) || !nb::try_cast(given, number)) refuse(name, wanted, given);
  return number;
}

}  // namespace

std::string keyword_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

Call::Call(const nb::dict& keywords) { keywords_.update(keywords); }

void Call::take_objects(DataOptions& options) {
  take_objects(options.machines);
  const nb::object features = keywords_.get("features", nb::none());
  if (features.is_none() || is_text(features)) return;
  const char* const name = "the array of features";
  options.held_features =
      borrowed(nb::module_::import_("fieldmark._data").attr("vectors_of")(features), name);
  keywords_["features"] = name;
}

void Call::take_objects(Machines& machines) {
  if (const nb::object encoder = keywords_.get("encoder", nb::none());
      !encoder.is_none() && !is_text(encoder)) {
    machines.own_encoder = python_encoder(encoder);
    keywords_["encoder"] = python_encoder_name(encoder);
  }
  if (const nb::object scheduler = keywords_.get("scheduler", nb::none()); !scheduler.is_none()) {
    if (!scheduler.equal(nb::str(""))) machines.workers = python_workers(scheduler);
    keywords_["scheduler"] = nb::none();
  }
}

nb::object Call::take_keyword(const char* name) {
  names_.emplace_back(name);
  return keywords_.attr("pop")(keyword_of(name), nb::none());
}

void Call::finish_reading() {
  if (keywords_.empty()) return;
  const nb::object unknown = keywords_.keys()[0];
  nb::list known;
  for (const std::string& name : names_) known.append(keyword_of(name));
  const nb::object close = nb::module_::import_("difflib").attr("get_close_matches")(unknown, known, 1);
  throw nb::type_error(
      fmt::format("there is no option {} here{}", nb::repr(unknown).c_str(),
                  nb::len(close) > 0 ? fmt::format("; did you mean {}?", nb::repr(close[0]).c_str()) : "")
          .c_str());
}

void Call::assign(const char* name, nb::handle given, std::string& value, const Choices& choices) {
  std::string text = text_of(name, given);
  if (text != value && !choices.empty() && std::ranges::count(choices, text) == 0)
    throw UsageError("{} is \"{}\", but must be one of {}", keyword_of(name), text, fmt::join(choices, ", "));
  value = std::move(text);
}

void Call::assign(const char* name, nb::handle given, std::vector<std::string>& values) {
  if (is_text(given) || !nb::hasattr(given, "__iter__")) return values.push_back(text_of(name, given));
  for (const nb::handle entry : given) values.push_back(text_of(name, entry));
}

void Call::assign(const char* name, nb::handle given, int& value) {
  value = number_of<int>(name, "a whole number", given);
}

void Call::assign(const char* name, nb::handle given, std::uint64_t& value) {
  value = number_of<std::uint64_t>(name, "a whole number that is not negative", given);
}

void Call::assign(const char* name, nb::handle given, double& value) {
  value = number_of<double>(name, "a number", given);
}

void Call::assign(const char* name, nb::handle given, bool& value) {
  value = given.equal(nb::bool_(true));
  if (!value && !given.equal(nb::bool_(false))) refuse(name, "True or False", given);
}

}  // namespace fieldmark
