find_package(SQLite3 REQUIRED)

sjp_test(journal_test LINK sjp_journal SQLite::SQLite3)
