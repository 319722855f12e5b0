"""Tell a file's format from its bytes."""
