"""The OSDU record model: ids, kinds, ACLs and conditions. Nothing here does I/O."""
