"""A picture of a page as positioned text and rules. The PDF and picture readers share it."""
