"""LLVM text to a callable address.

Each piece of code owns its context, machine and engine, and runs no IR passes: llvmlite leaks memory
through a shared engine and through its pass pipeline.
"""

import llvmlite.binding as llvm

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
llvm.set_option("", "-enable-post-misched=false")  # it undoes the interleaving of the vectors in flight
_TARGET = llvm.Target.from_triple(llvm.get_process_triple())
_CPU, _FEATURES = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()

X86, AVX512 = "+sse2" in _FEATURES, "+avx512f" in _FEATURES


class MachineCode:
    """The function `kernel` of a module. It is freed with the last reference to this object."""

    def __init__(self, text: str, optimize: bool) -> None:
        machine = _TARGET.create_target_machine(_CPU, _FEATURES, opt=2 if optimize else 0, jit=True)
        self._context = llvm.create_context()
        module = llvm.parse_assembly(text, self._context)
        module.verify()  # a fault in the emitter must raise, not crash the server
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address("kernel")

    def __del__(self) -> None:
        if hasattr(self, "_engine"):
            self._engine.close()  # before its context goes
