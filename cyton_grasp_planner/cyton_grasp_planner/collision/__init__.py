"""Distance, contacts and conservative advancement on the true triangles."""
