sjp_test(journal_test LINK sjp_journal SQLite::SQLite3)
