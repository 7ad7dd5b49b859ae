sjp_live_test(live_rejection_test NEEDS sjp_hook sjpd)
