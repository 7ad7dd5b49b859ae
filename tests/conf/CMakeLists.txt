sjp_test(conf_test LINK sjp_conf sjp_slurm_conf ZLIB::ZLIB)
sjp_python_test(generated_docs_test generated_test.py $<TARGET_FILE:settings_docs>)
