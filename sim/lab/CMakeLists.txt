sjp_library(sjp_sim_lab PUBLIC sjp_sim_replay sjp_conf sjp_slurm_conf
                        PRIVATE sjp_host Boost::headers Threads::Threads)
