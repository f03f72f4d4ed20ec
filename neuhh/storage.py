"""Reading and writing files so that nothing is half-written and nothing runs code."""

import io
import os
import pickle
import pickletools
import uuid
from pathlib import Path
from typing import Any, NoReturn

from neuhh.errors import InputError

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 2**30
MAX_RECORD_BYTES = 2**26


def read_bytes(path: PathLike, limit: int) -> bytes:
    """Return a file's content, refusing one of more than `limit` bytes before reading it."""
    path = Path(path)
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_text(path: PathLike) -> str:
    """Return a UTF-8 file's text, without a byte-order mark and with plain line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, MAX_TEXT_BYTES)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it again as UTF-8") from error


def write_whole(path: PathLike, content: bytes | str) -> None:
    """Replace `path` by `content`; after any failure the old file is still there, whole."""
    path = Path(path)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise InputError(f"it holds a Python object ({module}.{name}), which neuhh never loads")


def save_record(path: PathLike, kind: str, version: int, fields: dict[str, Any]) -> None:
    """Store plain data (numbers, text, lists, dicts) as a pickle that names its format."""
    write_whole(path, pickle.dumps({"format": kind, "version": version, **fields}, protocol=4))


def load_record(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Return what `save_record` stored. No class or function in the file is ever looked up."""
    content = read_bytes(path, MAX_RECORD_BYTES)
    try:
        # The unpickler allocates whatever a length or memo index claims; this walk does not.
        for opcode, argument, _ in pickletools.genops(content):
            if opcode.name.endswith("PUT") and int(argument or 0) > len(content):
                raise pickle.UnpicklingError("memo index out of range")
        record = _PlainUnpickler(io.BytesIO(content)).load()
    except InputError as error:
        raise InputError(f"{path}: not a {kind}: {error}") from None
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(f"{path}: not a {kind}, or damaged or cut short") from error
    return checked_format(record, path, kind, version)


def checked_format(record: Any, path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Return a file's record, if it names this format, in this version or an earlier one."""
    if not isinstance(record, dict) or record.get("format") != kind:
        raise InputError(f"{path}: not a {kind}")
    if record.get("version") not in range(1, version + 1):
        raise InputError(
            f"{path}: format version {record.get('version')!r:.20}, but this neuhh reads "
            f"up to version {version}; upgrade neuhh"
        )
    return record
