"""The workbench's back end over the running nodes."""
