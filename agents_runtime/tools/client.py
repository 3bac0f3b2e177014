"""The one outbound client: redirects, limits and secrets, over the guard."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace

import httpx2

from agents_runtime.core.outbound import HttpRequest, HttpResponse, Unreachable
from agents_runtime.core.sandbox import MIB
from agents_runtime.tools.addresses import Permit
from agents_runtime.tools.guard import Guard, Network, host_and_port, require_small
from agents_runtime.tools.headers import READING_METHODS, SET_BY_THE_CLIENT, TOKEN
from agents_runtime.tools.scrubbing import Scrubber
from agents_runtime.tools.secrets import Secret

MAX_REDIRECTS = 5
MAX_REQUEST_BYTES = 4 * MIB
MAX_HEADER_CHARS = 32_000
MAX_RESPONSE_HEADERS = 200
DEADLINE_S = 60

_REDIRECTS = {301, 302, 303, 307, 308}
_ENCODINGS = {"", "identity", "gzip", "deflate"}
_SAFE_ELSEWHERE = {"accept", "accept-language", "content-type", "user-agent"}


@dataclass(frozen=True)
class Client:
    permit: Permit
    secrets: Sequence[Secret] = ()
    network: Network = field(default_factory=Network)
    deadline_s: float = DEADLINE_S  # for a request with all its redirects

    async def __call__(self, request: HttpRequest) -> HttpResponse:
        scrubber = await asyncio.to_thread(Scrubber, [secret.value for secret in self.secrets])
        doubt = "" if request.method.upper() in READING_METHODS else " The request may still have had its effect."
        try:
            async with asyncio.timeout(self.deadline_s), Guard(self.permit, self.network) as guard:
                return await self._follow(guard, _tidied(request), scrubber)
        except Unreachable as refusal:
            fault = str(refusal)
        except (httpx2.InvalidURL, ValueError) as error:
            fault = f"That is not a web address: {error}"
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            fault = f"No connection could be made: {str(error) or 'it timed out'}."
        except TimeoutError:
            fault = f"There was no whole response in {self.deadline_s:g} seconds.{doubt}"
        except (httpx2.HTTPError, OSError) as error:
            fault = f"The response broke off or is faulty ({str(error) or type(error).__name__}).{doubt}"
        raise Unreachable(scrubber.text(fault)[:1000])  # out here it has no cause, which a log would print unscrubbed

    async def _follow(self, guard: Guard, request: HttpRequest, scrubber: Scrubber) -> HttpResponse:
        secrets = self.secrets if request.uses_secrets else ()
        for _ in range(MAX_REDIRECTS + 1):
            url = httpx2.URL(request.url)
            response = await _exchange(guard, request, self._due(secrets, url), scrubber)
            location = response.headers.get("location")
            if not (request.follows_redirects and response.status in _REDIRECTS and location):
                return response
            target = url.join(location)
            if host_and_port(target)[0] != host_and_port(url)[0]:
                secrets = ()  # not even the new host's own, or any page could have them used as it likes
            request = _redirected(request, response.status, target)
        raise Unreachable(f"The address redirects more than {MAX_REDIRECTS} times.")

    def _due(self, secrets: Sequence[Secret], url: httpx2.URL) -> dict[str, str]:
        host, port = host_and_port(url)
        is_safe = self.permit.names(host) and (url.scheme == "https" or self.permit.may_be_private(host, port))
        return {secret.header.lower(): secret.value for secret in secrets if is_safe and secret.host == host}


def _tidied(request: HttpRequest) -> HttpRequest:
    method = request.method.upper()
    if not TOKEN.fullmatch(method) or method in ("CONNECT", "TRACE"):
        raise Unreachable(f"{request.method[:40]!r} is not a method that can be used.")
    if len(request.body) > MAX_REQUEST_BYTES:
        raise Unreachable(f"A request's body holds at most {MAX_REQUEST_BYTES // MIB} MiB.")
    if sum(len(name) + len(value) for name, value in request.headers.items()) > MAX_HEADER_CHARS:
        raise Unreachable(f"A request's headers hold at most {MAX_HEADER_CHARS:,} characters.")
    for name, value in request.headers.items():
        if not (TOKEN.fullmatch(name) and value.isprintable()):
            raise Unreachable(f"The header {name[:40]!r} must have a plain name, and one line of text as its value.")
    given = {name.lower(): value.strip() for name, value in request.headers.items()}
    headers = {name: value for name, value in given.items() if name not in SET_BY_THE_CLIENT}
    return replace(request, url=request.url.strip(), method=method, headers=headers)


async def _exchange(guard: Guard, request: HttpRequest, secrets: dict[str, str], scrubber: Scrubber) -> HttpResponse:
    headers = {"user-agent": "AgentStore", "accept": "*/*", "accept-encoding": "gzip", **request.headers, **secrets}
    if secrets:  # an echo that came in slices could not be scrubbed
        headers = {name: value for name, value in headers.items() if not name.endswith("range") or name in secrets}
    encoded = {name.encode(): value.encode() for name, value in headers.items()}
    sent = httpx2.Request(request.method, request.url, headers=encoded, content=request.body)
    async with aclosing(await guard.handle_async_request(sent)) as response:
        if len(response.headers.raw) > MAX_RESPONSE_HEADERS:
            raise Unreachable(f"The response has more than {MAX_RESPONSE_HEADERS} headers.")
        body = await _decompressed(response)
    received = {**response.headers, "set-cookie": "\n".join(response.headers.get_list("set-cookie"))}
    if secrets or not received["set-cookie"]:  # a session that a secret opened is as good as the secret
        del received["set-cookie"]
    untrue = {"content-encoding", "transfer-encoding", *(["content-length"] if request.method != "HEAD" else [])}
    kept = {name: value for name, value in received.items() if name not in untrue}
    whole = HttpResponse(str(sent.url), response.status_code, kept, body)
    return await asyncio.to_thread(_scrubbed, whole, scrubber) if scrubber else whole


def _scrubbed(response: HttpResponse, scrubber: Scrubber) -> HttpResponse:
    headers = {
        name: scrubber.text(value) for name, value in response.headers.items() if not scrubber.finds_in_any_case(name)
    }
    return replace(response, headers=headers, body=scrubber.data(response.body))


async def _decompressed(response: httpx2.Response) -> bytes:
    # One layer at most: several can spin for long and yield nothing, and an unknown one would hide a secret.
    if response.headers.get("content-encoding", "").lower() not in _ENCODINGS:
        raise Unreachable("The response is compressed in a way that was not asked for.")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        require_small(len(body) + len(chunk))
        body += chunk
    return bytes(body)


def _redirected(request: HttpRequest, status: int, target: httpx2.URL) -> HttpRequest:
    source, headers = httpx2.URL(request.url), request.headers
    if (source.scheme, host_and_port(source)) != (target.scheme, host_and_port(target)):
        headers = {name: value for name, value in headers.items() if name in _SAFE_ELSEWHERE}
    if status in (307, 308) or request.method in READING_METHODS:
        return replace(request, url=str(target), headers=headers)
    return HttpRequest(str(target), headers={name: value for name, value in headers.items() if name != "content-type"})
