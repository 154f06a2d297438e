#include "fieldmark/server/web_app.hpp"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <future>
#include <mutex>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/server/guard.hpp"
#include "fieldmark/server/routes.hpp"

namespace fieldmark {
namespace {

constexpr const char* loopback = "127.0.0.1";

/// Gives the port that was taken.
int bind_to(httplib::Server& server, int port) {
  constexpr int last_port = 65535;
  if (port < 0 || port > last_port)
    throw UsageError("--port is {}, but must be from 0 to {}", port, last_port);
  // The library's own choice, SO_REUSEPORT, would let two servers share a port unawares.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  if (port > 0 && server.bind_to_port(loopback, port)) return port;
  if (const int free = port == 0 ? server.bind_to_any_port(loopback) : -1; free > 0) return free;
  throw Error("cannot listen on port {}: {}; choose another with --port, or leave that out for a free one",
              port, std::generic_category().message(errno));
}

}  // namespace

struct WebApp::State {
  State(const Path& folder, const LibraryOptions& options, const Progress& progress)
      : library(folder, options, shared(progress)) {}

  /// Requests run side by side, and a Progress takes one call at a time.
  Progress shared(const Progress& progress) {
    return {.note =
                [this, progress](const std::string& text) {
                  const std::scoped_lock lock(reporting);
                  progress.note(text);
                },
            .step =
                [this, progress](const Step& step) {
                  if (is_stopping) throw Error("the server is stopping");
                  const std::scoped_lock lock(reporting);
                  progress.step(step);
                }};
  }

  std::atomic<bool> is_stopping = false;
  std::mutex reporting;
  RunLibrary library;
  httplib::Server server;
  std::string url;
  std::future<bool> listening;
};

WebApp::WebApp(const Path& folder, const ServeOptions& options, const Progress& progress)
    : state_(std::make_unique<State>(folder, options, progress)) {
  httplib::Server& server = state_->server;
  const std::string token = make_token();
  add_routes(server, state_->library, token, thread_count());
  // One request to a connection: the unread body of a refused one must not pass for the next.
  server.set_keep_alive_max_count(1).set_keep_alive_timeout(2).set_tcp_nodelay(true);
  state_->url = fmt::format("http://{}:{}/?token={}", loopback, bind_to(server, options.port), token);
  state_->listening = std::async(std::launch::async, [&server] { return server.listen_after_bind(); });
  // `stop` does nothing to a server that has yet to start.
  while (!server.is_running()) {
    if (state_->listening.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready)
      throw Error("the server could not start");
  }
}

WebApp::~WebApp() {
  state_->is_stopping = true;
  state_->server.stop();
  state_->listening.wait();
}

const std::string& WebApp::url() const { return state_->url; }

}  // namespace fieldmark
