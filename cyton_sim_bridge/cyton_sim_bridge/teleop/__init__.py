"""Drive the arm by hand: from keys, a gamepad, velocities or a tracker to joint commands."""
