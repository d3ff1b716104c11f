"""Build the driver for colcon."""

from setuptools import find_packages, setup

NAME = "cyton_hw_driver"

setup(
    name=NAME,
    version="0.1.0",
    description="Servo protocols, their emulators and the driver node",
    license="BSD-3-Clause",
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "*.yaml", "*/*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    install_requires=["dynamixel-sdk>=3.8", "numpy>=1.26", "pyserial>=3.5", "pyyaml>=6"],
    entry_points={
        "console_scripts": [
            f"calibrate = {NAME}.cli.calibrate:main",
            f"driver = {NAME}.ros.driver_node:main",
            f"emulate = {NAME}.cli.emulate:main",
        ],
        "cyton_grasp.commands": [
            f"calibrate = {NAME}.cli.calibrate",
            f"emulate = {NAME}.cli.emulate",
        ],
    },
)
