"""What would break in a workspace, found without a request."""

from dataclasses import dataclass

from studio.local.entry import Entry
from studio.local.values import FILE_NAME
from studio.local.workbench import Workbench
from studio.tools.check import check_together, check_tool
from studio.tools.problems import Problem


@dataclass(frozen=True, slots=True)
class Finding:
    file: str
    problem: Problem


def check_workspace(bench: Workbench) -> list[Finding]:
    """Ordered by file."""
    workspace = bench.workspace
    entries, findings = workspace.entries, []
    if workspace.values_fault:
        findings.append(Finding(FILE_NAME, Problem(workspace.values_fault.removeprefix(f"{FILE_NAME}: "))))
    for entry in entries:
        problems = check_tool(entry.definition, workspace.values) if entry.definition else entry.problems
        findings += [Finding(entry.key, problem) for problem in problems if not _dismissed(bench, entry, problem)]
    readable = [(entry.key, entry.definition) for entry in entries if entry.definition]
    shared = check_together([definition for _, definition in readable])
    findings += [Finding(readable[index][0], problem) for index, problem in shared]
    return sorted(findings, key=lambda finding: finding.file)


def _dismissed(bench: Workbench, entry: Entry, problem: Problem) -> bool:
    """It reports a value that the user said is no secret."""
    if not (problem.span and entry.tool):
        return False
    command = entry.tool.command
    return problem.span in {found.span for found in set(command.credentials) - set(bench.keys.typed(command))}
