sjp_library(sjp_model_study PUBLIC sjp_model_settings PRIVATE Boost::headers)
