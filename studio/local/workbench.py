"""One workspace, with everything that this machine keeps for it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.local.drafts import Drafts
from studio.local.entry import Entry
from studio.local.keys import Keys, Move
from studio.local.secrets import WorkspaceSecrets
from studio.local.workspace import Workspace
from studio.tools.definition import Definition

if TYPE_CHECKING:
    from studio.calls.outcome import Outcome
    from studio.calls.pipeline import Pipeline
    from studio.local.machine import Machine


@dataclass(frozen=True, slots=True)
class Saved:
    entry: Entry
    moves: tuple[Move, ...]


class Workbench:
    def __init__(self, machine: "Machine", workspace: Workspace) -> None:
        self.machine = machine
        self.workspace = workspace
        self.secrets = WorkspaceSecrets(workspace, machine.secrets, machine.state, machine.demo)
        self.keys = Keys(workspace, self.secrets, machine.secrets, machine.state)
        self.drafts = Drafts(workspace.root, machine.state, self.keys)

    def pipeline(self) -> "Pipeline":
        """A new pipeline with this workspace's secrets, whose calls are recorded."""
        from studio.calls.pipeline import Pipeline

        return Pipeline(self.secrets, self, folder=self.workspace.root)

    def record(self, outcome: "Outcome", /) -> None:
        """Queue a call for the history, and to be watched for drift."""
        self.machine.history.note(self.workspace.root, outcome)
        self.machine.drift.note(self.workspace.root, outcome)

    def create(self, definition: Definition) -> Saved:
        """Move its typed keys to the keyring, and write it to a new file."""
        moved = self.keys.move(definition)
        entry = self.workspace.create(moved.definition)
        self.drafts.forget(entry.key)  # What a deleted tool left under that name.
        return Saved(entry, moved.moves)
