"""Forward kinematics, Jacobians and DH tables."""
