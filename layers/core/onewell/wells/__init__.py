"""What is known about wells: columns, identifiers, names, positions, and the shipped mappings and rules."""
