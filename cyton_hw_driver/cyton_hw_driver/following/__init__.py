"""The trajectory follower that every arm, real or simulated, runs on."""
