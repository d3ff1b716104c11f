# Generate only what rclpy loads. The wheel ships no headers, and the C++ type supports take over
# half of the build. Loaded with -DCMAKE_PROJECT_INCLUDE, so packages stay plain ROS.
include("${CMAKE_CURRENT_LIST_DIR}/wheel_fixup.cmake")
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
