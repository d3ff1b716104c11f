"""The `recorder` executable."""
