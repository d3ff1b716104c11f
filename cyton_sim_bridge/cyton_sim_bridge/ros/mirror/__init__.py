"""The parts of the mirror node: each translates one side of it."""
