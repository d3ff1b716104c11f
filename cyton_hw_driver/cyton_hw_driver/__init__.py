"""The trajectory follower, the servo boards behind it, and their emulators."""
