"""SQLite by default, PostgreSQL for several machines. All that is kept is kept here."""
