#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fieldmark/base/files.hpp"
#include "fieldmark/base/progress.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's
class App;
}

namespace fieldmark {

/// A subcommand's arguments. It keeps CLI11, which is slow to compile, in one file.
class Arguments {
 public:
  explicit Arguments(CLI::App& command) : command_(&command) {}

  void positional(const char* name, Path& value, const char* help);
  void positional(const char* name, std::vector<Path>& values, const char* help);
  void output(Path& value, const char* help, bool required = true);

  void option(const char* name, std::string& value, const char* help,
              const std::vector<std::string>& choices = {});
  void option(const char* name, std::vector<std::string>& values, const char* help);
  void option(const char* name, int& value, const char* help);
  void option(const char* name, std::uint64_t& value, const char* help);
  void option(const char* name, double& value, const char* help);
  void option(const char* name, bool& value, const char* help);

  /// An option for each field of an options struct, but for those that mean nothing to this command.
  template <typename Options>
  void options(Options& options, const std::vector<std::string_view>& left_out = {}) {
    Options::fields(options, [&](const char* name, auto&&... rest) {
      if (std::ranges::count(left_out, std::string_view(name)) == 0) option(name, rest...);
    });
  }

 private:
  CLI::App* command_;
};

/// Does the work once the arguments are read, and gives the text for standard output.
using Job = std::function<std::string(const Progress&)>;

struct Command {
  const char* name;
  const char* help;
  Job (*declare)(Arguments&);
};

/// Runs the command that the arguments name. Gives 0, 1 for a failure, or 2 for wrong usage.
int dispatch(const std::vector<Command>& commands, int count, char** arguments);

}  // namespace fieldmark
