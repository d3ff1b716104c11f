"""GraspIt!'s robots, bodies and worlds, and their Inventor and VRML geometry."""
