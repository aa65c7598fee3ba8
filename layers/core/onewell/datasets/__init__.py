"""Whether each dataset arrived, in full, on time and sound."""
