sjp_library(sjp_journal PUBLIC sjp_model
                        PRIVATE ${SQLITECPP_LIBRARY} SQLite::SQLite3 nlohmann_json::nlohmann_json)
target_compile_options(sjp_journal PRIVATE -O1)
