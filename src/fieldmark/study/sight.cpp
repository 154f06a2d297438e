#include "fieldmark/study/sight.hpp"

#include "fieldmark/data/skipping.hpp"
#include "fieldmark/study/models/session.hpp"

namespace fieldmark {
namespace {

/// Null where the whole of the upright image was seen, which is what a thumbnail shows.
Json framing_json(const char* viewer, const std::optional<Framing>& framing) {
  if (!framing || (framing->short_side == 0 && framing->upright)) return {};
  Json json{{"by", viewer}, {"upright", framing->upright}};
  if (framing->short_side > 0)
    json["crop"] = {{"width", 1.0 * framing->width / framing->short_side},
                    {"height", 1.0 * framing->height / framing->short_side}};
  return json;
}

Json framing_of(const Part& part, const Inputs& inputs) {
  const bool is_subclasses = part.name == "subclasses";
  if (is_subclasses && inputs.model && inputs.model->framing())
    return framing_json("model", inputs.model->framing());
  if (!inputs.embedding || (is_subclasses && inputs.other_view && !inputs.model)) return {};
  std::optional<Framing> crop;
  // The cache may have served the whole job after the model's files went.
  failure_of([&] { crop = inputs.embedder->encoder().crop(); });
  return framing_json("encoder", crop);
}

}  // namespace

Json sight_of(const Part& part, const Inputs& inputs) {
  Json sight = Json::object();
  if (Json framing = framing_of(part, inputs); !framing.is_null()) sight["framing"] = std::move(framing);
  if (inputs.embedding && inputs.embedder)
    sight["encoder_digest"] = inputs.embedder->identity().digest.substr(0, 16);
  return sight;
}

}  // namespace fieldmark
