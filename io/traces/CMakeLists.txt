find_package(nlohmann_json REQUIRED)
# The archive, so that the programs need no further library where they run.
find_library(CSV_LIBRARY NAMES libcsv.a csv REQUIRED)

sjp_library(sjp_traces PUBLIC sjp_conf PRIVATE sjp_terminal ${CSV_LIBRARY}
            nlohmann_json::nlohmann_json)
