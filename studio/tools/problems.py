"""What is wrong with a definition, and where."""

from collections.abc import Iterable
from dataclasses import dataclass

from studio.curl.source import Severity, Span
from studio.output.paths import Location


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    where: Location = ()
    """The keys that lead to the fault in the file, such as `("output_fields", 0, "path")`."""
    severity: Severity = Severity.ERROR
    span: Span | None = None
    """The fault's place in the command, where it lies there."""


class DefinitionError(Exception):
    """The tool cannot be served."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(problem.message for problem in self.problems))
