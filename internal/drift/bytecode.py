"""Reads a JSON list of [bytecode, source] paths, and prints for each pair whether it agrees."""

import importlib.util
import io
import json
import marshal
import os
import sys
import types

# All that a code object holds, in any version. Since 3.11, co_code is not quite the bytes that run.
FIELDS = ["co_argcount", "co_posonlyargcount", "co_kwonlyargcount", "co_nlocals", "co_stacksize", "co_flags"]
FIELDS += ["co_consts", "co_names", "co_varnames", "co_freevars", "co_cellvars", "co_name", "co_qualname"]
FIELDS += ["co_firstlineno", "co_exceptiontable", "co_code", "_co_code_adaptive"]
FIELDS.append("co_linetable" if hasattr(types.CodeType, "co_linetable") else "co_lnotab")


def shape(value: object) -> object:
    """Leaves out what varies between runs: which objects are shared, the order of sets, and the source's folder."""
    if isinstance(value, types.CodeType):
        return [os.path.basename(value.co_filename)] + [shape(getattr(value, name, None)) for name in FIELDS]
    if isinstance(value, tuple):
        return tuple(shape(item) for item in value)
    if isinstance(value, frozenset):
        return frozenset(shape(item) for item in value)
    if isinstance(value, slice):
        return repr(value)
    return marshal.dumps(value, 2)  # type: ignore[arg-type]


def agrees(bytecode_path: str, source_path: str) -> bool:
    names = [importlib.util.cache_from_source(source_path, optimization=level) for level in ("", 1, 2)]
    level = [os.path.basename(name) for name in names].index(os.path.basename(bytecode_path))
    with open(source_path, "rb") as source_file, open(bytecode_path, "rb") as bytecode_file:
        source, header, body = source_file.read(), bytecode_file.read(16), io.BytesIO(bytecode_file.read())
    # PEP 552: the header has either the source's time and size, or its hash.
    stamps = [b"\0\0\0\0" + header[8:12] + len(source).to_bytes(4, "little")]
    stamps += [flags + importlib.util.source_hash(source) for flags in (b"\1\0\0\0", b"\3\0\0\0")]
    if header[:4] != importlib.util.MAGIC_NUMBER or header[4:] not in stamps:
        return False
    compiled = compile(source, source_path, "exec", dont_inherit=True, optimize=level)
    return shape(marshal.load(body)) == shape(marshal.loads(marshal.dumps(compiled))) and not body.read()


for pair in json.load(sys.stdin.buffer):
    try:
        print(agrees(*pair), flush=True)
    except Exception:  # a damaged file can raise nearly anything
        print(False, flush=True)
