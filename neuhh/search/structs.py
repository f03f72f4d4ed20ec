"""Mutable records that Python and kernels share.

A `Struct` reaches a kernel as one bare pointer. Unlike numba's `StructRef`, reading a field counts
no references, building one compiles nothing, and Python can watch it while a kernel runs.
"""

import hashlib
import inspect
from functools import cache
from typing import Any, ClassVar, cast, dataclass_transform

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numba.extending import NativeValue, models, register_model, unbox
from numba.np import arrayobj

_WORD = ir.IntType(64)
_SCALARS = {"int": types.int64, "float": types.float64, "bool": types.boolean}
_VIEWS = {"int": np.int64, "float": np.float64, "bool": np.int64}


class StructType(types.Type):
    """The numba type of a `Struct`: each field's type and its offset in 8-byte words."""

    def __init__(self, name: str, fields: tuple[tuple[str, Any, int], ...], fixed: bool) -> None:
        self.fixed = fixed
        self.fields = {field: (kind, offset) for field, kind, offset in fields}
        layout = str([fixed, *((field, str(kind), offset) for field, kind, offset in fields)])
        super().__init__(f"{name}_{hashlib.sha256(layout.encode()).hexdigest()[:12]}")


@cache
def _struct_type(cls: type["Struct"], references: tuple[Any, ...]) -> StructType:
    """Return the type of a struct whose references are struct types or (dtype, dimensions)."""
    fields = [(name, _SCALARS[field.kind], field.offset) for name, field in cls._scalars.items()]
    offset = len(fields)
    for name, kind in zip(cls._references, references, strict=True):
        if isinstance(kind, tuple):
            kind = types.Array(numba.from_dtype(kind[0]), kind[1], "C")
        fields.append((name, kind, offset))
        offset += 1 + getattr(kind, "ndim", 0)
    return StructType(cls.__name__, tuple(fields), cls._fixed)


register_model(StructType)(models.OpaqueModel)


class _Scalar:
    """A field whose value lives in the shared block, so both sides see every change."""

    def __init__(self, offset: int, kind: str) -> None:
        self.offset, self.kind, self.view = offset, kind, _VIEWS[kind]

    def __get__(self, struct: Any, owner: type) -> Any:
        value = struct._block.view(self.view).item(self.offset)
        return bool(value) if self.kind == "bool" else value

    def __set__(self, struct: Any, value: Any) -> None:
        struct._block.view(self.view)[self.offset] = value


@dataclass_transform(kw_only_default=True)
class Struct:
    """Base of a record, declared like a dataclass and built with keywords.

    Fields annotated `int`, `float` or `bool` can be read and set on both sides. Every other field
    is a C-contiguous array or another struct, takes its numba type from its value, and is fixed
    once built (an array's contents can change). `class Name(Struct, fixed=True)` fixes the numbers
    too, so that kernels can keep them in registers.
    """

    _scalars: ClassVar[dict[str, _Scalar]]
    _defaults: ClassVar[dict[str, Any]]
    _references: ClassVar[list[str]]
    _fixed: ClassVar[bool]

    def __init_subclass__(cls, fixed: bool = False) -> None:
        cls._scalars, cls._references, cls._fixed = {}, [], fixed
        annotations = inspect.get_annotations(cls)
        cls._defaults = {name: vars(cls)[name] for name in annotations if name in vars(cls)}
        for name, annotation in annotations.items():
            kind = getattr(annotation, "__name__", annotation)
            if kind in _SCALARS:
                cls._scalars[name] = _Scalar(len(cls._scalars), kind)
                setattr(cls, name, cls._scalars[name])
            else:
                cls._references.append(name)

    def __init__(self, **values: Any) -> None:
        values = self._defaults | values
        if odd := values.keys() ^ {*self._scalars, *self._references}:
            raise TypeError(f"{type(self).__name__}: missing or unknown fields {sorted(odd)}")
        words = [0] * len(self._scalars)
        kinds: list[Any] = []
        for name in self._references:
            value = values[name]
            if isinstance(value, Struct):
                kinds.append(value._numba_type_)
                words.append(value._address)
            elif isinstance(value, np.ndarray) and value.flags.c_contiguous:
                kinds.append((value.dtype, value.ndim))
                words += [value.ctypes.data, *value.shape]
            else:
                raise TypeError(f"field {name} must be a struct or a C-contiguous array")
        vars(self).update({name: values[name] for name in self._references})
        self._block = np.array(words, dtype=np.int64)
        self._address: int = self._block.ctypes.data
        self._numba_type_: StructType = _struct_type(cast(Any, type(self)), tuple(kinds))
        for name, scalar in self._scalars.items():
            if values[name]:
                scalar.__set__(self, values[name])

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._references:
            raise AttributeError(f"kernels point at {name}; change its contents instead")
        if self._fixed and name in self._scalars:
            raise AttributeError(f"field {name} is fixed")
        super().__setattr__(name, value)


@unbox(StructType)
def _unbox_struct(kind: StructType, instance: Any, unboxer: Any) -> Any:
    address = unboxer.pyapi.object_getattr_string(instance, "_address")
    pointer = unboxer.pyapi.long_as_voidptr(address)
    unboxer.pyapi.decref(address)
    return NativeValue(pointer)


@templates.infer_getattr
class _FieldTypes(templates.AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields[name][0] if name in struct.fields else None


def word_pointer(builder: Any, struct: Any, offset: int, kind: Any = _WORD) -> Any:
    word = builder.gep(builder.bitcast(struct, _WORD.as_pointer()), [_WORD(offset)], inbounds=True)
    return builder.bitcast(word, kind.as_pointer())


def _load(builder: Any, struct: Any, offset: int, kind: Any = _WORD) -> Any:
    return builder.load(word_pointer(builder, struct, offset, kind))


def _load_fixed(builder: Any, struct: Any, offset: int, kind: Any = _WORD) -> Any:
    """Load a word that never changes, which lets LLVM lift the load out of loops."""
    value = _load(builder, struct, offset, kind)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@imputils.lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct_type: StructType, struct: Any, name: str) -> Any:
    kind, offset = struct_type.fields[name]
    if isinstance(kind, StructType):
        return _load_fixed(builder, struct, offset, cgutils.voidptr_t)
    load = _load_fixed if struct_type.fixed else _load
    if kind == types.boolean:
        return builder.trunc(load(builder, struct, offset), ir.IntType(1))
    if not isinstance(kind, types.Array):
        return load(builder, struct, offset, context.get_value_type(kind))
    item = context.get_data_type(kind.dtype)
    shape = [_load_fixed(builder, struct, offset + 1 + axis) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(item))]
    for extent in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], extent))
    array = arrayobj.make_array(kind)(context, builder)
    data = _load_fixed(builder, struct, offset, item.as_pointer())
    arrayobj.populate_array(array, data, shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


@imputils.lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, offset = signature.args[0].fields[name]
    if kind not in _SCALARS.values() or signature.args[0].fixed:
        raise TypeError(f"field {name} is fixed; only an array's contents can change")
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    if kind == types.boolean:
        value = builder.zext(value, _WORD)
    builder.store(value, word_pointer(builder, arguments[0], offset, value.type))
