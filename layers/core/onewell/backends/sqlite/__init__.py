"""The ports on one folder, which holds a SQLite database and the files."""
