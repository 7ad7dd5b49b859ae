sjp_live_test(live_races_test NEEDS sjp_hook sjpd)
