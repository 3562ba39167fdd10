"""Talks to the service: requests, the bytes of arrays, and the tensors that it keeps for us."""
