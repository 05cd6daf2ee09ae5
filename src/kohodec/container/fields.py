"""The few kinds of field that the format is made of, and the checksum."""

import struct
from zlib import crc32

from kohodec.errors import FormatError

CHECKSUM_BYTES = 4
LONGEST_NUMBER = 9  # Bytes of seven bits each, so every number fits an int64.

_RESIDUE = 0x2144DF1C  # The CRC of anything that is followed by its own CRC.
_REAL = struct.Struct("<d")


def damaged(cause: str) -> FormatError:
    return FormatError(f"the file is damaged ({cause}); restore it from another copy")


def cut_short() -> FormatError:
    return FormatError("the file is cut short; copy or download it again")


def pack_numbers(*numbers: int) -> bytes:
    """Write unsigned numbers, seven bits to a byte, lowest first."""
    packed = bytearray()
    for number in numbers:
        while number > 0x7F:
            packed.append(number & 0x7F | 0x80)
            number >>= 7
        packed.append(number)
    return bytes(packed)


def pack_signed(number: int) -> bytes:
    return pack_numbers(2 * number if number >= 0 else -2 * number - 1)


def pack_real(number: float) -> bytes:
    return _REAL.pack(number)


def pack_blob(data: bytes) -> bytes:
    return pack_numbers(len(data)) + data


def checksum(data: bytes, start: int = 0) -> bytes:
    return crc32(data, start).to_bytes(CHECKSUM_BYTES, "little")


def is_intact(stored: bytes, start: int = 0) -> bool:
    """Say whether bytes end in the checksum of those before it."""
    return crc32(stored, start) == _RESIDUE


def read_number(data: bytes, position: int) -> tuple[int, int]:
    """Return the number at a position, and the position after it."""
    number = shift = 0
    try:
        while (byte := data[position]) > 0x7F:
            number |= (byte & 0x7F) << shift
            position, shift = position + 1, shift + 7
            if shift == 7 * LONGEST_NUMBER:
                raise damaged("a number has no end")
    except IndexError:
        raise cut_short() from None
    return number | byte << shift, position + 1


class Fields:
    """Reads fields in turn from bytes that may say anything."""

    __slots__ = ("data", "position")

    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data = data
        self.position = position

    def remain(self) -> bool:
        return self.position < len(self.data)

    def number(self) -> int:
        number, self.position = read_number(self.data, self.position)
        return number

    def within(self, least: int, most: int, name: str) -> int:
        number = self.number()
        if not least <= number <= most:
            raise damaged(f"{name} is {number}")
        return number

    def signed(self) -> int:
        number = self.number()
        return number >> 1 ^ -(number & 1)

    def real(self) -> float:
        return _REAL.unpack(self.take(_REAL.size))[0]

    def take(self, size: int) -> bytes:
        start = self.position
        self.position += size
        if self.position > len(self.data):
            raise cut_short()
        return self.data[start : self.position]

    def blob(self) -> bytes:
        return self.take(self.number())

    def text(self) -> str:
        return self.blob().decode(errors="replace")
