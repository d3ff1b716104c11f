"""The lengths and angles that decide what touches, each with its reason."""

import math

SKIN = 2e-5
"""[m] A moving body stops between this and twice this from what it meets. It is far below any
hand's precision, and far above rounding error, so the direction between the two is well defined."""

PAD_GIVE = 2.5e-4
"""[m] How far a pad yields. Whatever of the object lies within this is its contact patch."""

PATCH_ANGLE = math.radians(12)
"""Contacts on one link whose normals agree to this are one patch."""

CONTACT_SPACING = 5e-4
"""[m] Corners of a patch that are nearer than this are one contact."""

OBSTACLE_CLEARANCE = 1e-3
"""[m] By default a hand stays this far from everything but its object."""

CONVEXITY = 1e-5
"""[m] A mesh with no dent deeper than this counts as convex. Files round their vertices."""

DISTINCT_SHIFT = 0.01
DISTINCT_TURN = math.radians(15)
"""Two grasps are distinct if their hand poses differ by that shift [m] or by this angle."""

LEAST_EPSILON = 1e-3
"""Below this a grasp is in force closure only on paper, and the planner does not offer it."""
