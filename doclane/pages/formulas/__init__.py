"""Mathematics, read from the places of glyphs and bars.

`typeset` works on glyphs, before there are lines. It joins them into atoms (`pieces`), builds
fractions, roots, limits and fences from the narrowest to the widest (`bars`, `limits`, `fences`),
sorts what is left into `rows` with their scripts, and picks the `spans` that are mathematics. Each
becomes one run. `displayed` later finds the lines of such runs that stand apart from the text, and
`printed` finds those of pages that have no glyphs, such as scans.
"""
