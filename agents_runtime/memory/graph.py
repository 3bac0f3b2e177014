"""Writes an ONNX graph: the few fields of onnx.proto that onnxruntime needs to run one."""

import struct
from typing import Any

from numpy.typing import NDArray

INPUT = "input"
MICROSOFT = "com.microsoft"  # onnxruntime's own operators
_IR_VERSION, _OPERATOR_SETS = 8, {"": 17, MICROSOFT: 1}
_TENSOR_TYPES = {"float32": 1, "uint8": 2}


class Graph:
    """Has one input and one output, both of floats."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def node(self, operator: str, *inputs: str | NDArray[Any], domain: str = "", **attributes: float) -> str:
        """Returns the name of its output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self._parts)}"
        node = [*(_field(1, name) for name in names), _field(2, output), _field(4, operator), _field(7, domain)]
        for name, value in attributes.items():
            typed = _field(3, value) + _field(20, 2) if isinstance(value, int) else _field(2, value) + _field(20, 1)
            node.append(_field(5, _field(1, name) + typed))
        self._parts.append(_field(1, b"".join(node)))
        return output

    def model(self, output: str) -> bytes:
        floats = _field(2, _field(1, _field(1, _TENSOR_TYPES["float32"])))
        ends = _field(11, _field(1, INPUT) + floats) + _field(12, _field(1, output) + floats)
        sets = b"".join(_field(8, _field(1, domain) + _field(2, version)) for domain, version in _OPERATOR_SETS.items())
        return _field(1, _IR_VERSION) + sets + _field(7, b"".join([_field(2, "graph"), ends, *self._parts]))

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._parts)}"
        shape = b"".join(_field(1, size) for size in array.shape)
        tensor = shape + _field(2, _TENSOR_TYPES[array.dtype.name]) + _field(8, name) + _field(9, array.tobytes())
        self._parts.append(_field(5, tensor))
        return name


def _field(number: int, value: float | str | bytes) -> bytes:
    """In the wire format of Protocol Buffers."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
