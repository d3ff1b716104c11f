"""Arm files: joints, limits and servo calibration."""
