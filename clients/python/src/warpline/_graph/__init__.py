"""The graph of steps that have yet to run, and how it becomes jobs."""
