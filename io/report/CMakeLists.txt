sjp_library(sjp_report PUBLIC sjp_model sjp_terminal nlohmann_json::nlohmann_json
                       PRIVATE sjp_web Boost::headers)
# JSON is slow to optimise.
target_compile_options(sjp_report PRIVATE -O1)
sjp_embed(sjp_report report_body page/body.html)
sjp_embed(sjp_report report_css page/report.css)
foreach(part charts timeline words causes advice winners)
  sjp_embed(sjp_report report_${part}_js page/${part}.js)
endforeach()
sjp_embed(sjp_report report_js page/report.js)
