sjp_library(sjp_answer PUBLIC sjp_model sjp_terminal nlohmann_json::nlohmann_json)
# JSON is slow to optimise.
target_compile_options(sjp_answer PRIVATE -O1)
