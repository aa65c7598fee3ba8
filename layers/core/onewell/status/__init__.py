"""What happened to each record at each stage."""
