# A rigid body. It carries its own geometry, so a recording of it needs no files.

string name
Shape[] shapes
geometry_msgs/Pose pose  # In the frame of the enclosing message; when held, in the frame of `held_by`.
float64 mass             # [kg]; 0 derives it from the volume.
float64[] center_of_mass # x, y, z in the body's frame [m]; empty derives it from the shapes.
float64[] unit_inertia   # 3 x 3 by rows, about that centre, for each kilogram [m^2]; empty derives it.
float64 youngs_modulus   # [Pa], which makes its contacts soft; 0 is rigid.
string material          # Selects the friction; empty is plastic.
bool fixed               # True for furniture, which never moves.
string held_by           # The robot link that holds the body, or empty.
