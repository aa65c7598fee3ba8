"""One golden record for every well."""
