"""DWG drawings."""
