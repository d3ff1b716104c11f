"""Files to and from the model: meshes, URDF and world YAML."""
