"""Merges the Wells and Wellbores that well rows make, fact by fact. Other records follow the general rules alone."""
