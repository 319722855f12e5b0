"""Child processes that can be killed. Documents are only ever opened in them."""
