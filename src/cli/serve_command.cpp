#include <csignal>
#include <iostream>

#include "cli/commands.hpp"
#include "fieldmark/server/web_app.hpp"

namespace fieldmark {
namespace {

void serve_until_stopped(const Path& folder, const ServeOptions& options, const Progress& progress) {
  // Blocked before the server starts its threads, so that they come to this one alone.
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const WebApp app(folder, options, progress);
  progress.note("Open this address in a browser on this machine. Ctrl-C stops the server.");
  if (!(std::cout << app.url() << '\n' << std::flush)) throw Error("cannot write to standard output");
  int signal = 0;
  sigwait(&signals, &signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);  // A second one does not wait for the requests in hand.
}

}  // namespace

Job serve_command(Arguments& arguments) {
  const auto folder = std::make_shared<Path>();
  const auto options = std::make_shared<ServeOptions>();
  arguments.positional("DIR", *folder, "A run's folder, or a folder with runs below it");
  arguments.options(*options);
  return [folder, options](const Progress& progress) {
    serve_until_stopped(*folder, *options, progress);
    return std::string();
  };
}

}  // namespace fieldmark
