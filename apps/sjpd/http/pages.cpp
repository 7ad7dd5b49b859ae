#include "apps/sjpd/http/pages.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "apps/sjpd/commands/explain.hpp"
#include "apps/sjpd/http/live_view.hpp"
#include "apps/sjpd/http/metrics.hpp"
#include "io/web/assets.hpp"
#include "model/util/error.hpp"
#include "model/util/strings.hpp"

namespace sjp {
namespace {

http::Response text(const std::string& type, std::string_view body) {
  return {.content_type = "text/" + type + "; charset=utf-8", .body = std::string(body)};
}

/// A job that has just gone, or a journal being replaced, is an answer for the page to show.
http::Response json(const std::function<Json()>& view) {
  const auto sent = [](unsigned status, const Json& body) {
    return http::Response{status, "application/json", json_line(body)};
  };
  try {
    return sent(200, view());
  } catch (const UsageError& error) {
    return sent(400, {{"error", error.what()}});
  } catch (const Error& error) {
    return sent(200, {{"error", error.what()}});
  }
}

ViewFilter filter_of(const http::Target& target) {
  return {.partition = target.parameter("partition"),
          .account = target.parameter("account"),
          .user = target.parameter("user"),
          .node = target.parameter("node"),
          .most_stranded_first = target.parameter("sort") == "stranded",
          .first = parse_number<std::size_t>(target.parameter("first")).value_or(0)};
}

}  // namespace

http::Response page_for(const RequestContext& context, Moments& moments,
                        const http::Target& target) {
  const std::string& path = target.path;
  const Moments::Instant now = std::chrono::steady_clock::now();
  moments.drop_unwanted(now);
  const Viewer viewer{.sees_names = context.settings().general.show_names};
  if (path == "/metrics") return text("plain; version=0.0.4", metrics_text(context));
  if (path == "/") return text("html", live_html());
  if (path == "/live.css") return text("css", std::string(theme_css()).append(live_css()));
  if (path == "/chart.js") return text("javascript", chart_js());
  if (path == "/live.js") {
    return text("javascript", fmt::format("{}{}{}{}{}", theme_js(), live_parts_js(),
                                          live_nodes_js(), live_job_js(), live_js()));
  }
  // Whoever asks is not known, so may see no more than Slurm shows to every user.
  for (const char* what : {"jobs", "nodes", "partitions", "reservations"}) {
    if (!viewer.sees_names && context.is_private(what) &&
        (path == "/api/view" || path == "/api/job")) {
      return json([&]() -> Json {
        throw Error(
            fmt::format("PrivateData hides {} from users. To show them to whoever can reach "
                        "this page, set general.show_names.",
                        what));
      });
    }
  }
  const std::string moment = target.parameter("moment");
  const auto shown = [&]() -> const RequestContext& {
    return moment.empty() ? context : moments.frozen(moment, now);
  };
  if (path == "/api/view") {
    return json([&] {
      Json view = live_view(shown(), filter_of(target), viewer);
      view["moment"] = moment.empty() ? moments.keep(context, now) : moment;
      // A frozen page still warns.
      if (!moment.empty()) view["present_status"] = status_view(context, viewer);
      return view;
    });
  }
  if (path == "/api/trend") return json([&] { return trend_view(context); });
  if (path == "/api/job") {
    return json(
        [&] { return explain_view(shown(), control::job_named(target.parameter("id")), viewer); });
  }
  return {.status = 404, .body = "sjpd serves / and /metrics\n"};
}

}  // namespace sjp
