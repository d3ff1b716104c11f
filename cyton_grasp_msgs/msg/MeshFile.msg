# What a URDF's <mesh> refers to. Give `data` or `mesh`. The URDF's scale applies to either.

string filename  # Exactly as in the URDF. It is only a key: the planner opens no file.
uint8[] data     # The bytes of the STL, OBJ, PLY, DAE or GLB file that the name's suffix promises.
Mesh mesh        # Or its triangles.
