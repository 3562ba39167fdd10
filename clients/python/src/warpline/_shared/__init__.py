"""Memory that this process shares with a service on the same machine."""
