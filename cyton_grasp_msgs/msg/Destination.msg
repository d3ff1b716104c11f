# Where a body is to be set down. Give `on` or `pose`, not both.

string on                       # A body to set it on, or in. The planner chooses a free, level spot.
geometry_msgs/PoseStamped pose  # Or the body's own pose. An empty frame_id is the world; an
                                # untouched field, with no frame_id, gives no pose.
bool any_yaw                    # With `pose`: the body may be turned about the vertical.
