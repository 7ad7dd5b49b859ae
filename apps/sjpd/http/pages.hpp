// What sjpd serves on `--listen`.
#pragma once

#include "apps/sjpd/daemon/request_context.hpp"
#include "io/http/server.hpp"

namespace sjp {

[[nodiscard]] http::Response page_for(const RequestContext& context, const http::Target& target);

// The files of web/, compiled in.
[[nodiscard]] std::string_view live_html();
[[nodiscard]] std::string_view live_css();
[[nodiscard]] std::string_view live_js();

}  // namespace sjp
