#pragma once

#include <string>

#include "fieldmark/study/live/library.hpp"

namespace httplib {
class Server;
}

namespace fieldmark {

/// Sets up the page and its API over `library`, all behind the guard. Each request may use `threads` threads.
void add_routes(httplib::Server& server, RunLibrary& library, const std::string& token, int threads);

}  // namespace fieldmark
