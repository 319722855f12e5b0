"""PowerPoint decks: pptx, pptm, potx, potm, ppsx and ppsm, Transitional or Strict."""
