sjp_library(sjp_traces PUBLIC sjp_slurm_conf PRIVATE sjp_host sjp_terminal ${CSV_LIBRARY} date::date-tz
            nlohmann_json::nlohmann_json)
