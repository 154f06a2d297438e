#pragma once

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

struct Machines;
class Workers;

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

  /// An option for each field of a request or an options struct.
  template <typename Options>
  void options(Options& options) {
    Options::fields(options, [&](auto&&... field) { option(field...); });
    if constexpr (requires { options.machines; }) machines_ = &options.machines;
    if constexpr (requires { options.data_options.machines; }) machines_ = &options.data_options.machines;
  }

  /// Those of the options that were declared; null if they have none.
  [[nodiscard]] Machines* machines() const { return machines_; }

 private:
  CLI::App* command_;
  Machines* machines_ = nullptr;
};

/// The options that every job has.
struct ProcessOptions {
  int threads = 0;
  bool quiet = false;

  static void fields(auto& self, auto&& visit) {
    visit("threads", self.threads, "How many threads to use; 0 is one for each core");
    visit("quiet", self.quiet, "Show no progress");
  }

  /// Runs `job` as these ask.
  void perform(Progress progress, const std::function<void(const Progress&)>& job) const;
};

/// Does the work once the arguments are read, and gives the text for standard output.
using Job = std::function<std::string(const Progress&)>;

struct Command {
  const char* name;
  const char* help;
  Job (*declare)(Arguments&);
};

/// Gives the workers of `--scheduler`.
using Connect = std::function<std::shared_ptr<Workers>(const std::string& scheduler)>;

/// Runs the command that the arguments name. Gives 0, 1 for a failure, or 2 for wrong usage.
int dispatch(const std::vector<Command>& commands, int count, const char* const* arguments,
             const Connect& connect = {});

}  // namespace fieldmark
