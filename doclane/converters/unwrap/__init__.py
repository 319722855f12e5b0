"""Take off what stands between a file and its reader: encryption, or one XML file for a zip."""
