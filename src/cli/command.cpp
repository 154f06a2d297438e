#include "cli/command.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

#include "cli/terminal.hpp"
#include "fieldmark/base/parallel.hpp"
#include "fieldmark/study/options.hpp"

namespace fieldmark {
namespace {

std::string flag(const char* name) { return std::string("--") + name; }

int fail(int status, const std::string& message) {
  std::cerr << "fieldmark: " << printable(message) << '\n';
  return status;
}

void perform(const Job& job, const ProcessOptions& options) {
  std::string text;
  options.perform(terminal_progress(), [&](const Progress& progress) { text = job(progress); });
  if (!(std::cout << printable(text) << std::flush)) throw Error("cannot write to standard output");
}

void find_workers(Machines* machines, const Connect& connect) {
  if (machines == nullptr || machines->scheduler.empty()) return;
  if (!connect) {
    throw Error(
        "--scheduler needs the fieldmark command of the Python package, installed with its extra `dask`. "
        "This one is the native program, which has no Python");
  }
  machines->workers = connect(machines->scheduler);
}

}  // namespace

void ProcessOptions::perform(Progress progress, const std::function<void(const Progress&)>& job) const {
  if (threads < 0) throw UsageError("--threads is {}, but cannot be negative", threads);
  if (quiet) progress.step = Progress().step;
  with_threads(threads, [&] { job(progress); });
}

void Arguments::positional(const char* name, Path& value, const char* help) {
  command_
      ->add_option_function<std::string>(
          name, [&value](const std::string& text) { value = text; }, help)
      ->required()
      ->type_name("");
}

void Arguments::positional(const char* name, std::vector<Path>& values, const char* help) {
  const auto assign = [&values](const std::vector<std::string>& texts) {
    values.assign(texts.begin(), texts.end());
  };
  command_->add_option_function<std::vector<std::string>>(name, assign, help)->required()->type_name("");
}

void Arguments::output(Path& value, const char* help, bool required) {
  command_
      ->add_option_function<std::string>(
          "-o,--output", [&value](const std::string& text) { value = text; }, help)
      ->required(required)
      ->check([](const std::string& text) { return text.empty() ? "the name is empty" : ""; })
      ->type_name("PATH");
}

void Arguments::option(const char* name, std::string& value, const char* help,
                       const std::vector<std::string>& choices) {
  auto* option = command_->add_option(flag(name), value, help)->capture_default_str();
  if (!choices.empty()) option->check(CLI::IsMember(choices));
}

void Arguments::option(const char* name, std::vector<std::string>& values, const char* help) {
  command_->add_option(flag(name), values, help)->allow_extra_args(false);
}

void Arguments::option(const char* name, int& value, const char* help) {
  command_->add_option(flag(name), value, help)->capture_default_str();
}

void Arguments::option(const char* name, std::uint64_t& value, const char* help) {
  command_->add_option(flag(name), value, help)->capture_default_str()->check([](const std::string& text) {
    return text.starts_with('-') ? "it cannot be negative" : "";
  });
}

void Arguments::option(const char* name, double& value, const char* help) {
  command_->add_option(flag(name), value, help)->capture_default_str();
}

void Arguments::option(const char* name, bool& value, const char* help) {
  command_->add_flag(flag(name), value, help);
}

int dispatch(const std::vector<Command>& commands, int count, const char* const* arguments,
             const Connect& connect) {
  CLI::App app("Says in plain words what sets image classes apart, and which labels hide subclasses.",
               "fieldmark");
  app.set_version_flag("--version", "fieldmark " FIELDMARK_VERSION);
  app.require_subcommand(0, 1);
  ProcessOptions process;
  Job chosen;
  Machines* machines = nullptr;
  for (const auto& [name, help, declare] : commands) {
    CLI::App* command = app.add_subcommand(name, help);
    Arguments declared(*command);
    const Job job = declare(declared);
    command->callback([&chosen, &machines, job, own = declared.machines()] {
      chosen = job;
      machines = own;
    });
    declared.options(process);
  }
  try {
    app.parse(count, arguments);
    if (!chosen) return fail(2, "a command is needed\n\n" + app.help());
    find_workers(machines, connect);
    perform(chosen, process);
    return 0;
  } catch (const CLI::ParseError& failure) {
    return failure.get_exit_code() == 0
               ? app.exit(failure)
               : fail(2, std::string(failure.what()) + "\nRun with --help for the options.");
  } catch (const UsageError& failure) {
    return fail(2, failure.what());
  } catch (const std::filesystem::filesystem_error& failure) {
    return fail(1, fmt::format("cannot use {}: {}", failure.path1().string(), failure.code().message()));
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory; --max-per-class uses fewer images");
  } catch (const std::exception& failure) {
    return fail(1, failure.what());
  }
}

}  // namespace fieldmark
