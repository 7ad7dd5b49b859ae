sjp_live_test(live_packing_test NEEDS sjp_hook sjpd)
