#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace fieldmark {

/// How far one stage of a job has come.
struct Step {
  enum class Unit : std::uint8_t { items, images, bytes };

  std::string_view stage;  ///< "Encoding images"
  std::int64_t done = 0;
  std::int64_t total = 0;
  Unit unit = Unit::items;
};

/// Where a job reports. Calls come from any thread, one at a time; a callback stops the job by throwing.
struct Progress {
  /// Something that the user should know, as a whole sentence.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const Step&)> step = [](const Step&) {};
};

}  // namespace fieldmark
