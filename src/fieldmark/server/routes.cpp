#include "fieldmark/server/routes.hpp"

#include <charconv>

#include "fieldmark/base/parallel.hpp"
#include "fieldmark/server/guard.hpp"
#include "fieldmark/server/live_files.hpp"
#include "fieldmark/store/decisions.hpp"

namespace fieldmark {
namespace {

using httplib::Request;
using httplib::Response;
using Handled = httplib::Server::HandlerResponse;

constexpr int thumbnail_side = 256;
constexpr int full_side = 4096;

struct Reply {
  std::string content;
  std::string type = "application/json";
  std::string download;  ///< The name to save it under; "" to show it.
};

Reply json_reply(const Json& json) { return {.content = to_text(json)}; }

/// Through a provider, because the library would compress a plain body with Brotli at its slowest setting.
void send(Response& response, Reply reply) {
  if (!reply.download.empty())
    response.set_header("Content-Disposition", fmt::format(R"(attachment; filename="{}")", reply.download));
  // An image is named by its content, so it cannot go stale.
  response.set_header("Cache-Control", reply.type == "image/jpeg" ? "private, max-age=3600" : "no-store");
  if (reply.content.empty()) return;
  const auto content = std::make_shared<const std::string>(std::move(reply.content));
  response.set_content_provider(content->size(), reply.type,
                                [content](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                  return offset < content->size() &&
                                         sink.write(content->data() + offset,
                                                    std::min(length, content->size() - offset));
                                });
}

/// A person who opens a wrong address gets words, and the page gets JSON.
void refuse(const Request& request, Response& response, const Refusal& refusal) {
  response.status = refusal.status;
  send(response, request.path.starts_with("/api/")
                     ? json_reply({{"error", refusal.reason}})
                     : Reply{refusal.reason + "\n", "text/plain; charset=utf-8"});
}

Refusal refusal_for(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const UsageError& failure) {
    return {400, failure.what()};
  } catch (const NotFound& failure) {
    return {404, failure.what()};
  } catch (const DecisionsConflict& failure) {
    return {409, failure.what()};
  } catch (const Error& failure) {
    return {422, failure.what()};
  } catch (const Json::exception& failure) {
    return {422, fmt::format("this run's result.json is damaged: {}", failure.what())};
  } catch (const std::bad_alloc&) {
    return {500, "out of memory"};
  } catch (const std::exception& failure) {
    return {500, failure.what()};
  }
}

/// 0 where the request has none.
template <typename Number>
Number number_in(const Request& request, const char* name) {
  const std::string text = request.get_param_value(name);
  Number number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (!text.empty() && (failure != std::errc() || *end != '\0'))
    throw UsageError("{} cannot be \"{}\"", name, text);
  return number;
}

ClusterRequest cluster_request(const Request& request) {
  ClusterRequest asked{.eps = number_in<double>(request, "eps"), .level = number_in<int>(request, "level")};
  if (request.has_param("method")) asked.method = request.get_param_value("method");
  return asked;
}

TypedPhrase typed_phrase(const Json& json) {
  return {json.at("text"), json.value("alternatives", std::vector<std::string>()),
          json.value("as_written", false)};
}

Reply page(const std::string& token) {
  return {fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>fieldmark</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="live.css?token={0}">
</head>
<body>
<div id="app"><noscript>This page needs JavaScript.</noscript></div>
<script src="live.js?token={0}"></script>
</body>
</html>
)",
                      token),
          "text/html; charset=utf-8"};
}

/// Gives the reply to a request about the run that it names.
using Route = std::function<Reply(const std::string& run, const Request&)>;

void add_api(httplib::Server& server, RunLibrary& library, const auto& answer) {
  server.Get("/api/runs", answer([&](auto&&...) { return json_reply(library.list()); }));
  server.Get("/api/run",
             answer([&](const auto& run, const Request&) { return json_reply(library.open(run)); }));
  server.Get("/api/file", answer([&](const auto& run, const Request& request) {
               const std::string name = request.get_param_value("name");
               Reply reply{library.file(run, name)};
               return name.ends_with(".csv")
                          ? Reply{std::move(reply.content), "text/csv; charset=utf-8", name}
                          : reply;
             }));
  server.Get("/api/report", answer([&](const auto& run, const Request&) {
               return Reply{library.report(run), "text/html; charset=utf-8", "report.html"};
             }));
  server.Get("/api/image", answer([&](const auto& run, const Request& request) {
               const int side = request.get_param_value("size") == "thumbnail" ? thumbnail_side : full_side;
               return Reply{library.image(run, request.get_param_value("hash"), side), "image/jpeg"};
             }));
  server.Get("/api/clusters", answer([&](const auto& run, const Request& request) {
               return json_reply(library.recluster(run, cluster_request(request)));
             }));
  server.Get(R"(/api/clusters\.csv)", answer([&](const auto& run, const Request& request) {
               return Reply{library.recluster_as_csv(run, cluster_request(request)),
                            "text/csv; charset=utf-8", "clusters.csv"};
             }));
  server.Put(
      "/api/decisions", answer([&](const auto& run, const Request& request) {
        const Json decisions = parse_json(request.body, "the request", [](Json json) { return json; });
        return json_reply({{"revision", library.save(run, decisions, request.get_param_value("revision"))}});
      }));
  server.Post(
      "/api/phrase", answer([&](const auto& run, const Request& request) {
        return json_reply(library.try_phrase(run, parse_json(request.body, "the request", typed_phrase)));
      }));
  server.Post("/api/classify", answer([&](const auto& run, const Request& request) {
                return json_reply(library.classify_picture(run, request.body));
              }));
}

}  // namespace

void add_routes(httplib::Server& server, RunLibrary& library, const std::string& token, int threads) {
  server.set_default_headers(guarding_headers());
  server.set_pre_routing_handler([token](const Request& request, Response& response) {
    const auto refusal = refusal_of(request, token);
    if (refusal) refuse(request, response, *refusal);
    return refusal ? Handled::Handled : Handled::Unhandled;
  });
  server.set_exception_handler(
      [](const Request& request, Response& response, const std::exception_ptr& thrown) {
        refuse(request, response, refusal_for(thrown));
      });
  const auto answer = [threads](Route route) -> httplib::Server::Handler {
    return [threads, route = std::move(route)](const Request& request, Response& response) {
      with_threads(threads, [&] { send(response, route(request.get_param_value("run"), request)); });
    };
  };
  server.Get("/", answer([token](auto&&...) { return page(token); }));
  server.Get(R"(/live\.js)", answer([](auto&&...) {
               return Reply{std::string(live_files().at("live.js")), "text/javascript; charset=utf-8"};
             }));
  server.Get(R"(/live\.css)", answer([](auto&&...) {
               return Reply{std::string(live_files().at("live.css")), "text/css; charset=utf-8"};
             }));
  add_api(server, library, answer);
}

}  // namespace fieldmark
