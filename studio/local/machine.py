"""All that belongs to this user, whatever the workspace."""

from pathlib import Path
from typing import Self

from platformdirs import user_data_path

from studio.local.demo import Demo
from studio.local.drift import Drift
from studio.local.examples import write_starter
from studio.local.history import History
from studio.local.secret_store import SecretStore
from studio.local.server_key import ServerKeys
from studio.local.settings import Settings
from studio.local.state import State
from studio.local.vault import Vault
from studio.local.workbench import Workbench
from studio.local.workspace import Workspace


class Machine:
    """One for each process. It touches no file until it is used."""

    def __init__(self) -> None:
        self.folder = user_data_path("curlsmith", appauthor=False)
        self.state = State(self.folder)
        self.vault = Vault()
        self.settings = Settings(self.state)
        self.secrets = SecretStore(self.state, self.vault)
        self.server_key = ServerKeys(self.state, self.vault)
        self.history = History(self.state, self.settings)
        self.drift = Drift(self.state)
        self.demo = Demo()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def open(self, root: Path) -> Workbench:
        """Only reads. A folder that does not exist is empty, and is made by the first save."""
        root = root.expanduser().resolve()
        return Workbench(self, Workspace(root, self.demo, lambda: self.state.lock(str(root))))

    def default_workspace(self) -> Path:
        """The one last opened in the studio, else the starter."""
        return next(iter(self.settings.recent()), None) or self.starter_workspace()

    def starter_workspace(self) -> Path:
        """Made on first use, and the user's own from then on."""
        root = self.folder / "Starter"
        with self.state.lock("starter"):
            if not root.exists():
                write_starter(root)
        return root

    def close(self) -> None:
        self.history.close()
        self.drift.close()
        self.secrets.close()
        self.demo.close()
        self.state.close()
