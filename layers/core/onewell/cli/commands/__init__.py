"""The commands, one file for each family.

`onewell --help` imports all of these files, so a command imports what is slow to load only when it runs.
"""
