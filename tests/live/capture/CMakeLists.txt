sjp_live_test(live_capture_test LINK sjp_traces NEEDS sjpsim)
