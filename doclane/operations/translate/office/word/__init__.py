"""Word: paragraphs, numbering, room for longer text, and the bilingual edition."""
