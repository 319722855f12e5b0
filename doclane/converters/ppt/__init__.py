"""PowerPoint 97 to 2003, after [MS-PPT]."""
