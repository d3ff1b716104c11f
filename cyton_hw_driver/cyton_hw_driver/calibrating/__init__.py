"""The guided calibration of an arm."""
