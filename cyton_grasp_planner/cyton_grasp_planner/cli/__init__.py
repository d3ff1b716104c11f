"""The `cyton-grasp` command: one module for each subcommand."""
