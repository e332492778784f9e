"""All that belongs to this user, whatever the workspace."""

from pathlib import Path

from studio.local.drift import Drift
from studio.local.history import History
from studio.local.secret_store import SecretStore
from studio.local.server_key import ServerKeys
from studio.local.vault import Vault
from studio.local.workbench import Workbench
from studio.local.workspaces import Workspaces


class Machine(Workspaces):
    """One for each process. It touches no file until it is used."""

    def __init__(self) -> None:
        super().__init__()
        self.vault = Vault()
        self.secrets = SecretStore(self.state, self.vault)
        self.server_key = ServerKeys(self.state, self.vault)
        self.history = History(self.state, self.settings)
        self.drift = Drift(self.state)

    def open(self, root: Path) -> Workbench:
        return Workbench(self, self.read(root))

    def close(self) -> None:
        self.history.close()
        self.drift.close()
        self.secrets.close()
        super().close()
