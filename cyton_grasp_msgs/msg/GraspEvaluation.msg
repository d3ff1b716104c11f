# How an attempt went. A number that could not be measured is NaN.

uint8 UNKNOWN=0  # There is no evidence.
uint8 HELD=1
uint8 DROPPED=2  # Or never lifted.

std_msgs/Header header           # frame_id is the body's name: contacts are in the body's frame.
builtin_interfaces/Time attempt  # Its `started`.
string body

uint8 verdict
string source   # "physics", "tracker" or "operator"; empty when the verdict is unknown.
string reason   # Why, in words.

float64 lift       # [m] The least rise of the body's centre of mass during the hold.
float64 slip       # [m] The farthest that the body moved in the hand after the fingers closed.
Contact[] contacts # Of the hand where it really closed.
float64 epsilon    # Of those contacts.
string json        # The whole record, as `cyton-grasp bag evaluate --json` gives it.
