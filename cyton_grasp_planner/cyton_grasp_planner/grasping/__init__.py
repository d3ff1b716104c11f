"""The grasp planner: hand analysis, annealing, approach and close, and grasp files."""
