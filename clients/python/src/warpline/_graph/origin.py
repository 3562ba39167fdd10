"""Where in the user's code a step was asked for."""

import linecache
import os
import sys
from typing import NamedTuple

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


class Origin(NamedTuple):
    op: str
    file: str
    line: int

    @staticmethod
    def of_caller(op: str) -> "Origin":
        frame = sys._getframe(1)
        while frame.f_code.co_filename.startswith(_PACKAGE) and frame.f_back is not None:
            frame = frame.f_back
        return Origin(op, frame.f_code.co_filename, frame.f_lineno)

    def describe(self) -> str:
        source = linecache.getline(self.file, self.line).strip()
        return f'The {self.op} was asked for at\n  File "{self.file}", line {self.line}\n    {source}'.rstrip()
