"""Takes stored records through transformation and mastering: the relay, the stages and background jobs."""
