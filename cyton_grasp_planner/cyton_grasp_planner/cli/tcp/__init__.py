"""The server of GraspIt!'s TCP text protocol."""
