"""Typed function pointers over structs, so that a caller and its callee compile apart."""

from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from neuhh.search.structs import Struct, StructType, word_pointer


class Callback(Struct):
    """A kernel bound to its first argument. Its type hides both, so a caller compiles once."""

    function: int
    state: int


@cache
def _entry_point(function: Any, state_type: StructType, returns: Any, arguments: int) -> int:
    signature = (state_type, *[types.int64] * arguments)
    function.compile(signature)
    compiled = function.overloads[signature]
    if compiled.signature.return_type != returns:
        found = compiled.signature.return_type
        raise TypeError(f"kernel {function.__name__} must return {returns}, not {found}")
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def bind(function: Any, state: Struct, returns: Any, arguments: int) -> Callback:
    """Compile `function(state, *integers)` and return it as a callback for `invoke`.

    `returns` is `types.float64` or `types.none`, and must be what the kernel returns.
    """
    address = _entry_point(function, state._numba_type_, returns, arguments)
    callback = Callback(function=address, state=state._address)
    vars(callback)["_keeps_alive"] = state
    return callback


def _invoker(returns: Any) -> Any:
    def typed(typing_context: Any, callback: Any, *integers: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            kinds = [types.voidptr, *[types.int64] * len(integers)]
            pointer_type = context.call_conv.get_function_type(returns, kinds).as_pointer()
            function = builder.load(word_pointer(builder, values[0], 0, pointer_type))
            state = builder.load(word_pointer(builder, values[0], 1, cgutils.voidptr_t))
            numbers = [
                context.cast(builder, value, kind, types.int64)
                for value, kind in zip(
                    cgutils.unpack_tuple(builder, values[1]), integers, strict=True
                )
            ]
            # numba's own calling convention, so that an exception in the callee propagates.
            status, result = context.call_conv.call_function(
                builder, function, returns, kinds, [state, *numbers]
            )
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
            return result

        return returns(callback, types.StarArgTuple.from_types(integers)), generate

    return intrinsic(typed)


invoke = _invoker(types.none)
"""`invoke(callback, *integers)` calls, from a kernel, a callback that returns nothing."""

evaluate = _invoker(types.float64)
"""`evaluate(callback, *integers)` calls, from a kernel, a callback that returns a float."""
