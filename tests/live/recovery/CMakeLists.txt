sjp_live_test(recovery_test NEEDS sjpd sjpctl sjp_hook)
