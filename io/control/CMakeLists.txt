sjp_library(sjp_control PUBLIC sjp_model nlohmann_json::nlohmann_json
                        PRIVATE sjp_socket)
target_compile_options(sjp_control PRIVATE -O1)
