sjp_library(sjp_model_study PUBLIC sjp_model_settings sjp_model_causes PRIVATE Boost::headers)
