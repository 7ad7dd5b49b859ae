sjp_library(sjp_slurm_conf PUBLIC sjp_text)
