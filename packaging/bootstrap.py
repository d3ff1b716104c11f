"""Make the checkout's .venv from the lock file. `./run` calls this when .venv is out of date.

Only the standard library may be used here. The `ready` file is written last, so an interrupted
set-up is simply resumed by the next one.
"""

import ast
import fcntl
import importlib.util
import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
READY = VENV / "ready"
WORK = VENV / "setup"
LOG = WORK / "log"
UV_VERSION = "0.13.15"
UV = WORK / f"uv-{UV_VERSION}" / "bin" / "uv"


class SetupError(Exception):
    """Set-up cannot go on; the message tells the user why."""


def check_machine() -> None:
    """Raise SetupError, naming everything that this machine lacks."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise SetupError("the ROS wheels need x86_64 Linux; docs/install.md has other routes")
    missing = {}
    for variable, default, name in (("CC", "cc", "C"), ("CXX", "c++", "C++")):
        if not shutil.which(shlex.split(os.environ.get(variable) or default)[0]):
            missing[f"a {name} compiler"] = "g++"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        missing["the Python headers"] = "python3-dev"
    if not any(map(importlib.util.find_spec, ("pip", "ensurepip"))):
        missing["pip"] = "python3-venv"
    if missing:
        packages = " ".join(sorted(set(missing.values())))
        raise SetupError(f"missing {', '.join(missing)} (Debian, Ubuntu: apt install {packages})")


def call(*command: str | Path, **variables: str) -> None:
    """Run a command with its output in the log, showing that time passes."""
    with (
        LOG.open("a") as log,
        subprocess.Popen(
            command, cwd=ROOT, env=os.environ | variables, stdout=log, stderr=log, close_fds=False
        ) as process,
    ):
        while process.poll() is None:
            try:
                process.wait(2)
            except subprocess.TimeoutExpired:
                print(".", end="", flush=True)
    if process.returncode:
        tail = "\n".join(LOG.read_text(errors="replace").splitlines()[-30:])
        raise SetupError(f"set-up failed:\n{tail}\nThe whole log is {LOG}")


def pip() -> list[str | Path]:
    """Return the command for pip, making a private one if this Python has none."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if not (WORK / "pip" / "bin" / "pip").exists():
        call(sys.executable, "-m", "venv", "--clear", WORK / "pip")
    return [WORK / "pip" / "bin" / "python", "-m", "pip"]


def index_options() -> list[str]:
    """Translate pip's index and certificate settings, which uv does not read, into uv's flags."""
    listing = subprocess.run([*pip(), "config", "list"], capture_output=True, text=True).stdout
    listed = dict(line.split("=", 1) for line in listing.splitlines() if "=" in line)
    settings = {
        key.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # later ones win
        for key, value in listed.items()
        if key.startswith(section)
    }
    # Like pip, look at every index: the first may have wheels for another Python alone.
    # The lock file's hashes say which files are acceptable.
    options = ["--system-certs", "--index-strategy=unsafe-best-match"]
    for key in ("index-url", "extra-index-url", "find-links", "trusted-host"):
        options += [f"--{key}={value}" for value in settings.get(key, "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    if "cert" in settings:
        options.append(f"--cert={settings['cert']}")
    if "proxy" in settings:
        os.environ.setdefault("ALL_PROXY", settings["proxy"])
    return options


def install_uv() -> None:
    """Install the package installer inside .venv."""
    if not UV.exists():
        partial = WORK / "uv-partial"
        shutil.rmtree(partial, ignore_errors=True)
        arguments = ("install", "--target", partial, f"uv=={UV_VERSION}")
        call(*pip(), *arguments, PIP_USER="0", PIP_REQUIRE_VIRTUALENV="0")
        partial.rename(UV.parents[1])


def extras() -> list[str]:
    """The names of the project's optional dependencies."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return list(project["optional-dependencies"])


def install_locked(venv: Path, *groups: str) -> None:
    """Install the locked dependencies, groups and extras, from whichever index pip would use."""
    python = venv / "bin" / "python"
    if not python.exists():
        call(sys.executable, "-m", "venv", "--without-pip", venv)
    locked = venv / "requirements.txt"
    chosen = ["--no-emit-project", "--no-default-groups"]
    chosen += [f"--{'extra' if name in extras() else 'group'}={name}" for name in groups]
    call(UV, "export", "-q", "--frozen", "--python", python, *chosen, "-o", locked)
    options = (f"--python={python}", "--compile-bytecode", "--require-hashes", *index_options())
    call(UV, "pip", "install", *options, "-r", locked)


def install_workspace() -> None:
    """Build the interface packages, and install the Python ones in place."""
    options = ("--python", PYTHON, "--no-deps", "--no-build-isolation", "--reinstall", "--offline")
    path = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    with tempfile.TemporaryDirectory() as scratch:
        # A kept folder makes rebuilding quick, but rosidl fails in one whose path is not ASCII.
        build = str(WORK / "build") if str(WORK).isascii() else scratch
        try:
            call(UV, "pip", "install", *options, "-e", ".", SKBUILD_BUILD_DIR=build, PATH=path)
        except SetupError:
            shutil.rmtree(build, ignore_errors=True)
            raise
    # Where Python may not write bytecode as it goes, every command would compile our modules again.
    # An editable install also leaves the generated messages and its own import hook uncompiled.
    built = [*VENV.glob("lib/*/site-packages/*_msgs"), *VENV.glob("lib/*/site-packages/*.py")]
    call(PYTHON, "-m", "compileall", "-q", *ROOT.glob("cyton_*/cyton_*"), *built)


def claim_venv() -> None:
    """Empty a .venv that cannot be reused: the checkout has moved, or its Python has gone."""
    home = WORK / "checkout"
    moved = home.exists() and home.read_bytes() != bytes(ROOT)
    if moved or (PYTHON.is_symlink() and not PYTHON.exists()):
        shutil.rmtree(VENV)
    WORK.mkdir(parents=True, exist_ok=True)
    home.write_bytes(bytes(ROOT))


def lock_checkout() -> None:
    """Wait until no other process is setting .venv up, and keep them out until this one ends."""
    # Children inherit the lock, so it lasts until an orphaned build has ended too.
    lock = os.open(ROOT, os.O_RDONLY)
    os.set_inheritable(lock, True)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("Waiting for another ./run to finish setting up", flush=True)
        fcntl.flock(lock, fcntl.LOCK_EX)


def step(title: str, work: Callable[[], None]) -> None:
    """Do a piece of work, and say how long it took."""
    print(f"  {title} ", end="", flush=True)
    start = time.monotonic()
    work()
    print(f" {time.monotonic() - start:.0f} s", flush=True)


def install_optional(names: list[str]) -> None:
    """Add extras, or the benchmarks' peers, to a .venv that is set up."""
    known = [*extras(), "peers"]
    if not names or not set(names) <= set(known):
        raise SetupError(f"install takes one or more of: {', '.join(known)}")
    lock_checkout()
    receipts = {name: WORK / f"installed-{name}" for name in names}
    ready = READY.read_text()
    missing = [n for n, path in receipts.items() if not path.exists() or path.read_text() != ready]
    if missing:
        step(f"Installing {', '.join(missing)}", lambda: install_locked(VENV, *missing))
    for name in missing:
        receipts[name].write_text(ready)


def set_up(fingerprint: str) -> None:
    """Bring .venv up to date, or wait for another process that is doing so."""
    lock_checkout()
    if PYTHON.exists() and READY.exists() and READY.read_text() == fingerprint:
        return
    check_machine()
    claim_venv()
    READY.unlink(missing_ok=True)
    LOG.write_text("")
    print(f"Setting up {VENV}. The first time takes a few minutes.")
    step("Fetching the installer", install_uv)
    step("Installing ROS 2 and the libraries", lambda: install_locked(VENV, "build", "dev"))
    step("Building the ROS interfaces", install_workspace)
    if os.environ.get("CYTON_GRASP_NO_COMPILE") != "1":
        (VENV / "compile-pending").touch()
    READY.write_text(fingerprint)


if __name__ == "__main__":
    try:
        if sys.argv[1] == "--colcon-environment":  # For CI, once .venv exists.
            install_locked(Path(sys.argv[2]), "build", "colcon")
        elif sys.argv[1] == "--install":
            install_optional(sys.argv[2:])
        else:
            set_up(fingerprint=sys.argv[1])
    except (SetupError, OSError) as error:
        print(f"\nrun: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        print("\nrun: interrupted; set-up resumes on the next use")
        sys.exit(130)
