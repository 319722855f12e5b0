"""The drawing model that DXF and DWG are read into, and its way to elements."""
