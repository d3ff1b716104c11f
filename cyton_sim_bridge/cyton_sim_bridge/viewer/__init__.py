"""The workbench: a 3D page in the browser, over a world in memory or over the running nodes."""
