"""What pptx, ppt and odp share."""
