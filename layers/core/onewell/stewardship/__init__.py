"""What stewards ask and decide: lineage, reasons, review cases and trials of records and rules."""
