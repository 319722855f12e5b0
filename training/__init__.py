"""Make the small models of page analysis. README.md says how."""
