"""Documents of made-up text in many styles, whose labels are exact."""
