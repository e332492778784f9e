"""One attempt at a request, through its login challenges and redirects."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from studio.calls.errors import ConnectionLost, NoReply, NotConnected, RedirectError
from studio.calls.request import Request
from studio.calls.sending.challenges import answer_challenge
from studio.calls.sending.redirects import location, redirected
from studio.calls.sending.response import Response

Send = Callable[[Request], Awaitable[Response]]

# `--max-redirs -1` is no reason to ask a looping server until the call's time is up.
MOST_REDIRECTS = 100


async def exchange(send: Send, request: Request, idempotent: bool) -> Response:
    """The last reply. Raises CallError; NotConnected only if no server can have acted on the request."""
    transfer, followed = request.transfer, 0
    most = transfer.max_redirects if 0 <= transfer.max_redirects < MOST_REDIRECTS else MOST_REDIRECTS
    while True:
        try:
            response = await _hop(send, request, idempotent)
        except NotConnected as error:
            if followed and not idempotent:
                raise ConnectionLost(f"The API took the request and redirected it. {error}") from None
            raise
        if not transfer.follow or not (where := location(response.reply)):
            return replace(response, redirected=True) if followed else response
        if followed == most:
            raise RedirectError(f"The API redirected more than {most} times, the most that --max-redirs allows.")
        followed += 1
        request = replace(request, credentials=response.request.credentials)
        request = redirected(request, response.reply.status, where)


async def _hop(send: Send, request: Request, idempotent: bool) -> Response:
    try:
        response = await send(request)
    except NoReply:
        if not idempotent:
            raise
        # A server may close an idle connection just as it is used again.
        response = await send(request)
    answer = answer_challenge(response)
    return await send(answer) if answer else response
