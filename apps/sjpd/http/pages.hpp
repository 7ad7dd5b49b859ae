// What sjpd serves on `--listen`.
#pragma once

#include "apps/sjpd/http/moments.hpp"
#include "io/http/server.hpp"

namespace sjp {

[[nodiscard]] http::Response page_for(const RequestContext& context, Moments& moments,
                                      const http::Target& target);

// The files of web/, compiled in.
[[nodiscard]] std::string_view live_html();
[[nodiscard]] std::string_view live_css();
[[nodiscard]] std::string_view live_parts_js();
[[nodiscard]] std::string_view live_nodes_js();
[[nodiscard]] std::string_view live_job_js();
[[nodiscard]] std::string_view live_js();

}  // namespace sjp
