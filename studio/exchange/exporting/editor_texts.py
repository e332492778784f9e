"""The texts for the LMSystems editor, with the user's secrets only on request."""

from dataclasses import replace

from studio.exchange import lmsystems
from studio.exchange.exporting.standalone import Standalone
from studio.exchange.publishing.origins import origins_of
from studio.local.secret_store import Source
from studio.local.uses import Use, fixed_route
from studio.local.workbench import Workbench


def editor_texts(bench: Workbench, exported: Standalone, with_secrets: bool) -> lmsystems.Texts:
    """With secrets, it may wait on the keyring. One that cannot go in stays a placeholder, as a limit says."""
    tool, secrets, limits = exported.tool, {}, []
    for name in tool.secrets:
        if bench.machine.secrets.held(name).oauth:
            limits.append(f"{name} is an OAuth client, and the service cannot fetch tokens: write one in its place.")
        elif with_secrets and (secret := exported.typed.get(name) or _allowed(bench, exported, name)):
            secrets[name] = secret
        elif with_secrets:
            limits.append(f"{name} stays a placeholder: it is not set, or not yet allowed for this tool's address.")
    texts = lmsystems.export(tool, bench.machine.demo, secrets)
    return replace(texts, limits=(*limits, *texts.limits))


def _allowed(bench: Workbench, exported: Standalone, name: str) -> str | None:
    """The service will send it wherever the command says, so this workspace must be allowed to as well."""
    tool, store = exported.tool, bench.machine.secrets
    secret, held = store.read(name), store.held(name)
    if not isinstance(secret, str):
        return None
    uses = [Use(origin, fixed_route(tool.template)) for origin in origins_of(tool, {name: secret})]
    return secret if held.source is Source.ENVIRONMENT or (uses and bench.secrets.covers(name, uses)) else None
