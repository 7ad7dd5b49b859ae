sjp_library(sjp_report PUBLIC sjp_model sjp_terminal nlohmann_json::nlohmann_json
                       PRIVATE sjp_web Boost::headers)
# JSON is slow to optimise.
target_compile_options(sjp_report PRIVATE -O1)
sjp_embed(sjp_report report_body page/body.html)
sjp_embed(sjp_report report_css page/report.css)
sjp_embed(sjp_report report_charts_js page/charts.js)
sjp_embed(sjp_report report_timeline_js page/timeline.js)
sjp_embed(sjp_report report_causes_js page/causes.js)
sjp_embed(sjp_report report_js page/report.js)
