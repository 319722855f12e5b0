"""What docx, xlsx and pptx share."""
