"""Commands that the driver adds to `cyton-grasp`."""
