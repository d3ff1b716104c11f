"""A Dynamixel bus in software. It shares no code with the back end that it is there to check."""
