"""LLVM text to a callable address.

Each piece of code owns its context, machine and engine, and runs no IR passes: llvmlite leaks memory
through a shared engine and through its pass pipeline.
"""

from functools import cache
from threading import Lock

import llvmlite.binding as llvm

_setup = Lock()


@cache
def _host() -> tuple[llvm.Target, str, str]:
    with _setup:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    return llvm.Target.from_triple(triple), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def has_wide_registers() -> bool:
    return "+avx512f" in _host()[2]


class MachineCode:
    """The function `kernel` of a module. It is freed with the last reference to this object."""

    def __init__(self, text: str, optimize: bool) -> None:
        target, cpu, features = _host()
        machine = target.create_target_machine(cpu, features, opt=2 if optimize else 0, jit=True)
        self._context = llvm.create_context()
        module = llvm.parse_assembly(text, self._context)
        module.verify()  # a fault in the emitter must raise, not crash the server
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address("kernel")

    def __del__(self) -> None:
        if hasattr(self, "_engine"):
            self._engine.close()  # before its context goes
