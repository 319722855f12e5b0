"""Word documents: docx, docm, dotx and dotm, Transitional or Strict."""
