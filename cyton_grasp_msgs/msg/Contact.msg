# A point where a hand's link touches an object, in the frame of the enclosing message.

string link
geometry_msgs/Point position  # [m]
geometry_msgs/Vector3 normal  # Unit length, into the object.
float64 friction              # Coulomb coefficient.
float64 torsion               # [m] Twist per unit of normal force; 0 for a point contact.
