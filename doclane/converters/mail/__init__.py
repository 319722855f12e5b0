"""Mail messages and MHTML."""
