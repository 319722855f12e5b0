"""What doc, xls and ppt share."""
