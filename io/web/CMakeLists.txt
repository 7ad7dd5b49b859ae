find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as one script")

add_library(sjp_web STATIC)
sjp_expose_headers(sjp_web PUBLIC)
sjp_embed(sjp_web chart_js ${CHART_JS})
sjp_embed(sjp_web theme_css theme.css)
sjp_embed(sjp_web theme_js theme.js)
