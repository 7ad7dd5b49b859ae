sjp_test(terminal_test LINK sjp_terminal)
