"""The work that time sets off: starting each day's deliveries, noticing late ones, and running loaders."""
