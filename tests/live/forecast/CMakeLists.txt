sjp_live_test(forecast_test NEEDS sjpd sjpctl sjp_hook)
