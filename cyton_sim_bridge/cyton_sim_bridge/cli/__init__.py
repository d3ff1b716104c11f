"""The subcommands that the bridge adds to `cyton-grasp`."""
