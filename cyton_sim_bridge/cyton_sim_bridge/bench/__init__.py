"""The benchmarks that the bridge adds to `cyton-grasp bench`."""
