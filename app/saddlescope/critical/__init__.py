"""Finding every critical point in a view: by proof where that works, else by marked evidence."""
