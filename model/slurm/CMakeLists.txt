sjp_library(sjp_model_slurm PUBLIC sjp_model_util Boost::headers)
