"""The model in MuJoCo."""
