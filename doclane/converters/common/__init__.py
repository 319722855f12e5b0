"""What formats share. A format's package imports from here, and never from another format."""
