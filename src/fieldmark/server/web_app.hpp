#pragma once

#include <memory>
#include <string>

#include "fieldmark/study/live/library.hpp"

namespace fieldmark {

struct ServeOptions : LibraryOptions {
  int port = 0;

  static void fields(auto& self, auto&& visit) {
    visit("port", self.port, "The port to listen on; 0 takes a free one");
    LibraryOptions::fields(self, visit);
  }
};

/// Serves the runs below a folder on 127.0.0.1, on threads of its own, for as long as it lives.
class WebApp {
 public:
  WebApp(const Path& folder, const ServeOptions& options, const Progress& progress);
  WebApp(const WebApp&) = delete;
  WebApp& operator=(const WebApp&) = delete;

  /// Waits for the requests in hand, and stops long ones at their next step.
  ~WebApp();

  /// The address to open. It holds the token.
  [[nodiscard]] const std::string& url() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace fieldmark
