"""Tell which character a single glyph shows, from its picture. It needs only numpy and Pillow."""
