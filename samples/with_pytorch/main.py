"""Passes PyTorch tensors to a generated launcher through DLPack, with no copy. Usage: main.py BRIDGE_LIBRARY"""

import ctypes
import sys

try:
    import torch  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    print("skipped: this sample needs PyTorch")
    sys.exit(77)

# PyDLL keeps the interpreter's lock during a call, so calls never overlap.
bridge = ctypes.PyDLL(sys.argv[1])
bridge.axpy.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_float, ctypes.c_void_p, ctypes.c_void_p]
bridge.axpy.restype = ctypes.c_char_p
ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p


def hand_over(tensor: torch.Tensor) -> int:
    """The address of a DLManagedTensor. Renaming its capsule tells PyTorch that we will call the deleter."""
    capsule = ctypes.py_object(torch.utils.dlpack.to_dlpack(tensor))
    address: int = ctypes.pythonapi.PyCapsule_GetPointer(capsule, b"dltensor")
    ctypes.pythonapi.PyCapsule_SetName(capsule, b"used_dltensor")
    return address


def axpy(a: float, x: torch.Tensor, y: torch.Tensor) -> None:
    stream = torch.cuda.current_stream(y.device).cuda_stream if y.is_cuda else None
    error = bridge.axpy(y.get_device(), stream, a, hand_over(x), hand_over(y))
    if error is not None:
        raise ValueError(error.decode())


def is_refused(x: torch.Tensor, y: torch.Tensor) -> bool:
    try:
        axpy(1, x, y)
    except ValueError as error:
        print(f"as expected: {error}")
        return True
    return False


def main() -> int:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda":
        torch.cuda.set_stream(torch.cuda.Stream())
    x = torch.arange(1 << 20, dtype=torch.float32, device=device).reshape(1024, 1024)
    y = torch.ones_like(x)
    axpy(2, x, y)
    right = torch.equal(y, 2 * x + 1) and is_refused(y, y) and is_refused(x.T, y) and is_refused(x.half(), y)
    print(f"a PyTorch tensor on {device}: {'right' if right else 'WRONG'}")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
