"""Takes the requests for previews' hosts before Django sees them, so that no route of the store exists there."""

from collections.abc import Awaitable, Callable
from typing import Any

from agents_runtime.sandbox.lease import Busy
from marketplace import database
from marketplace.previews import deliveries, origins, pages, proxy, servers, storage
from marketplace.previews.visits import Problem, Visit, decoded

Application = Callable[[Any, Any, Any], Awaitable[None]]


def in_front_of(store: Application) -> Application:
    async def route(scope: Any, receive: Any, send: Any) -> None:
        origin = origins.origin_of(dict(decoded(scope.get("headers", ()))).get("host", ""))
        if origin is None:
            await store(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            visit = Visit(origin, scope, receive, send)
            try:
                await _answer(visit)
            except Busy as busy:
                await visit.explain(Problem(503, "Try again in a moment", str(busy)))
            except Problem as problem:
                await visit.explain(problem)

    return route


async def _answer(visit: Visit) -> None:
    if not visit.raw_path.startswith("/"):
        raise Problem(400, "That is not a path", "A path starts with a slash.")
    if "service-worker" in dict(visit.headers):  # it could make up answers that lack the confining headers
        raise Problem(403, "No service workers", "A preview cannot install one.")
    if visit.raw_path == storage.PATH:
        await visit.answer(200, [("content-type", "text/javascript")], storage.SCRIPT)
        return
    run_id = origins.run_id_at(visit.origin)
    delivery = await database.call(deliveries.find, run_id) if run_id else None
    if delivery is None:
        raise Problem(404, "No such preview", "Check the link, or open it again from the run's Try it tab.")
    if delivery.shape is None or delivery.shape.kind == "command":
        raise Problem(404, "Nothing to show", "This run has no index.html, and no server that listens on $PORT.")
    if delivery.shape.kind == "page":
        await pages.serve(visit, delivery.files)
    else:
        await proxy.forward(visit, servers.lease_for(delivery))
