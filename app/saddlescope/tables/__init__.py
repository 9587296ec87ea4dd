"""Reading users' tables: a file's cells, its columns of numbers, and the runs that it records."""
