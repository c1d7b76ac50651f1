"""Runs gdgym with a second device, "other", in a torch that has only the CPU.

The CPU does its arithmetic. Like a GPU it refuses to mix with CPU tensors or to become an array,
and like Apple's it has no double precision. It cannot be unregistered, so it gets its own process.
"""

import json
import sys
from collections import Counter

import torch
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from gdgym.cli.main import main

_setup_privateuseone_for_python_backend("other")
DEVICE = torch.device("other:0")
aten = torch.ops.aten
calls = Counter()


def refuse_cpu(func, arguments):
    for leaf in tree_leaves(arguments):
        if isinstance(leaf, torch.Tensor) and leaf.is_cpu and leaf.dim():
            raise RuntimeError(f"{func} was given tensors on two devices")


class OtherTensor(torch.Tensor):
    def __new__(cls, inner):
        if inner.dtype == torch.float64:
            raise TypeError("This device has no double precision")
        tensor = cls._make_wrapper_subclass(
            cls,
            inner.shape,
            inner.stride(),
            inner.storage_offset(),
            dtype=inner.dtype,
            device=DEVICE,
        )
        tensor.inner = inner
        return tensor

    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        """Off the CPU, these two break up into kernels that the CPU lacks."""
        with torch._C.DisableTorchFunctionSubclass():
            if func not in (torch.lstm, torch.gru):
                return func(*args, **(kwargs or {}))
            calls[func.__name__] += 1
            refuse_cpu(func, args)
            results = func(*tree_map_only(cls, torch.Tensor.cpu, args))
            return tuple(result.to(DEVICE) for result in results)

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        calls[func.overloadpacket.__name__] += 1
        if func is not aten.copy_.default:
            refuse_cpu(func, (args, kwargs))
        inner_args, inner_kwargs = tree_map_only(cls, lambda t: t.inner, (args, kwargs or {}))
        target = inner_kwargs.pop("device", None) or DEVICE
        result = func(*inner_args, **inner_kwargs)
        if func._schema.is_mutable and result is inner_args[0]:
            return args[0]
        return result if target.type == "cpu" else tree_map_only(torch.Tensor, cls, result)


def on_device(factory):
    return lambda *args, device, **kwargs: OtherTensor(factory(*args, **kwargs))


if __name__ == "__main__":
    library = torch.library.Library("aten", "IMPL")
    for factory in (aten.empty.memory_format, aten.empty_strided.default):
        library.impl(factory, on_device(factory), "PrivateUse1")
    with torch.autograd.set_multithreading_enabled(False):
        code = main(sys.argv[1:])
    print(json.dumps(calls))
    sys.exit(code)
