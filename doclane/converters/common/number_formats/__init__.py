"""Show a value as its number format says (ECMA-376 part 1, 18.8.31)."""

from doclane.converters.common.number_formats.builtin import BUILTIN_FORMATS
from doclane.converters.common.number_formats.display import NumberFormat, number_format

__all__ = ["BUILTIN_FORMATS", "NumberFormat", "number_format"]
