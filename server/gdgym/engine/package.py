"""The addon as users get it: its own files, and a wheel for the editor's Install button."""

import base64
import hashlib
import importlib.metadata
import io
import tomllib
import zipfile
from pathlib import Path

import gdgym
from gdgym.engine import bundled
from gdgym.errors import GdgymError

_PACKAGE = Path(gdgym.__file__).parent
_RELEASE = f"gdgym-{gdgym.__version__}"


def addon_files() -> dict[str, bytes]:
    """By their paths within the addon. The same bytes wherever this gdgym is installed."""
    source = bundled.PROJECT / bundled.ADDON
    if not source.is_dir():
        raise GdgymError(
            "This gdgym was installed by the Godot editor, and has no copy of the addon. "
            "Copy the folder addons/gdgym from a project that has it."
        )
    files = {p.relative_to(source).as_posix(): p.read_bytes() for p in bundled.files_under(source)}
    wheel = _server_wheel(files["LICENSE"])
    # Godot neither imports nor exports a folder that has a .gdignore.
    return files | {"server/.gdignore": b"\n", f"server/{_RELEASE}-py3-none-any.whl": wheel}


def asset_zip(files: dict[str, bytes]) -> bytes:
    """Unpacks straight into a project.

    The editor drops a lone top folder from a download, but keeps it on Import. So there is a
    second one, which is empty, and which every project has already.
    """
    placed = {f"{bundled.ADDON.as_posix()}/{name}": data for name, data in files.items()}
    return _zip(placed | {".godot/": b""}, zipfile.ZIP_DEFLATED)


def _server_wheel(licence: bytes) -> bytes:
    """Leaves out the addon, examples and models, which are ten times the size of the code."""
    sources = _PACKAGE.rglob("*.py")
    files = {
        f"gdgym/{path.relative_to(_PACKAGE).as_posix()}": path.read_bytes() for path in sources
    }
    files["gdgym/bundled/godot_project/examples/.keep"] = b""  # A list of no examples.
    info = f"{_RELEASE}.dist-info"
    texts = {
        "METADATA": [
            "Metadata-Version: 2.1",
            "Name: gdgym",
            f"Version: {gdgym.__version__}",
            *(f"Requires-Dist: {requirement}" for requirement in sorted(_requirements())),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", "gdgym = gdgym.cli.main:main"],
    }
    files |= {f"{info}/{name}": _joined(lines) for name, lines in texts.items()}
    files[f"{info}/LICENSE"] = licence
    record = [_record_line(name, data) for name, data in sorted(files.items())]
    files[f"{info}/RECORD"] = _joined([*record, f"{info}/RECORD,,"])
    return _zip(files, zipfile.ZIP_STORED)  # Compressed bytes differ from one zlib to the next.


def _requirements() -> list[str]:
    """A checkout's own list comes first, since its installed metadata may be out of date."""
    settings = bundled.PROJECT.parent / "pyproject.toml"
    if settings.is_file():
        return list(tomllib.loads(settings.read_text("utf-8"))["project"]["dependencies"])
    return [line for line in importlib.metadata.requires("gdgym") or [] if "extra ==" not in line]


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}"


def _joined(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _zip(files: dict[str, bytes], compression: int) -> bytes:
    """Holds no time of day, and nothing of the system that made it."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions below count.
            entry.external_attr = (0o40755 if entry.is_dir() else 0o100644) << 16
            archive.writestr(entry, data, compression if data else zipfile.ZIP_STORED)
    return content.getvalue()
