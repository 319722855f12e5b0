"""Word 97 to 2003, after [MS-DOC]."""
