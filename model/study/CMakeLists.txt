find_package(Boost 1.81 REQUIRED)
sjp_library(sjp_model_study PUBLIC sjp_model_settings PRIVATE Boost::headers)
