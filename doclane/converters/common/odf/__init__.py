"""What odt, ods and odp share."""
