"""Find headings, and give them levels that hold through the whole document."""
