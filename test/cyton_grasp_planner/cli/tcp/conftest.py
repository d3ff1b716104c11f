"""One server for these tests, and GraspIt! files whose motion has closed forms."""

from pathlib import Path

import pytest

from support.tcp import Client, Server


def _box(folder, name, size, mass, inertia=1000.0, centre=(0, 0, 0), material="wood"):
    """A body in GraspIt!'s units, with the same inertia for each gram about every axis."""
    folder.mkdir(parents=True, exist_ok=True)
    at = " ".join(map(str, centre))
    (folder / f"{name}.iv").write_text(
        f"#Inventor V2.1 ascii\nSeparator {{ Translation {{ translation {at} }}\n"
        f"Cube {{ width {size[0]} height {size[1]} depth {size[2]} }} }}\n"
    )
    (folder / f"{name}.xml").write_text(
        f"<root><material>{material}</material><mass>{mass}</mass><cog>{at}</cog>"
        f"<inertia_matrix>{inertia} 0 0 0 {inertia} 0 0 0 {inertia}</inertia_matrix>"
        f"<geometryFile>{name}.iv</geometryFile></root>"
    )


def _robot(folder, kind, joint, theta, d, a, low, high, effort, kp, kd):
    _box(folder / "iv", "base", (10, 10, 10), 100, centre=(0, 0, -100))
    _box(folder / "iv", "weight", (20, 20, 20), 500)
    (folder / f"{folder.name}.xml").write_text(
        f'<robot type="{kind}"><palm>base.xml</palm><dof type="r"><defaultVelocity>1'
        f"</defaultVelocity><maxEffort>{effort}</maxEffort><Kp>{kp}</Kp><Kd>{kd}</Kd></dof>"
        f'<chain><joint type="{joint}"><theta>{theta}</theta><d>{d}</d><a>{a}</a><alpha>0</alpha>'
        f"<minValue>{low}</minValue><maxValue>{high}</maxValue></joint>"
        f'<link dynamicJointType="{joint}">weight.xml</link></chain></robot>'
    )


@pytest.fixture(scope="session")
def lab(tmp_path_factory) -> Path:
    """`rotor` swings 500 g about Z at 100 mm, and `ram` lifts 500 g along Z, as 20 mm cubes."""
    root = tmp_path_factory.mktemp("tcp") / "lab"
    _robot(root / "rotor", "Robot", "Revolute", "d0", 0, 100, -170, 170, 2e9, 5e9, 4e7)
    _robot(root / "stiff", "Robot", "Revolute", "d0", 0, 100, -170, 170, 1e14, 1e14, 0)
    _robot(root / "ram", "Hand", "Prismatic", 0, "d0", 0, -50, 300, 2e7, 1e6, 4e4)
    _box(root, "block", (40, 40, 40), 200)
    _box(root, "my slab", (1000, 1000, 20), 5000, centre=(0, 0, -10))
    _box(root, "foil", (100, 100, 0.1), 1)
    _box(root.parent, "private", (40, 40, 40), 200)
    return root


@pytest.fixture(scope="session")
def server(lab):
    data = Path(__file__).resolve().parents[5] / "shared" / "graspit"
    with Server("--root", lab, *(("--root", data) if data.is_dir() else ())) as process:
        yield process
        assert "Traceback" not in process.output


@pytest.fixture
def client(server):
    """A client of an empty world."""
    with Client(server.port) as connection:
        assert connection.ask("clearWorld") == ["0"]
        yield connection
