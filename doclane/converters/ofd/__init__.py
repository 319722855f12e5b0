"""OFD (GB/T 33190), the page format of Chinese invoices and official documents."""
