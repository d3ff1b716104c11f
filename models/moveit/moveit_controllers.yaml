# The mirror's two actions, as MoveIt's controllers. They suit every Cyton.
moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager

moveit_simple_controller_manager:
  controller_names: [arm_controller, gripper_controller]
  arm_controller:
    type: FollowJointTrajectory
    action_ns: follow_joint_trajectory
    default: true
    joints: [shoulder_roll, shoulder_pitch, elbow_roll, elbow_pitch, wrist_roll, wrist_pitch, wrist_yaw]
  gripper_controller:
    type: GripperCommand
    action_ns: gripper_cmd
    default: true
    joints: [gripper] # The gap between the fingers [m].

trajectory_execution:
  # The mirror answers once every driven arm has settled, and ends a late move itself.
  allowed_execution_duration_scaling: 2.0
  allowed_goal_duration_margin: 10.0
  allowed_start_tolerance: 0.02
