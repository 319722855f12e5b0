"""Find tables, work out their cells, and join their parts across pages."""
