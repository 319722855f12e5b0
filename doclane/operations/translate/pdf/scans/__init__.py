"""Text that a page shows as a picture: it is found by its ink, covered, and set like any other."""
