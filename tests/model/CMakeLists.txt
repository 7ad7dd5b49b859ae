sjp_test(model_test LINK sjp_model)
