"""What docx, doc and RTF share."""
