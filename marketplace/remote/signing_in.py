"""`login`, `logout` and `whoami`."""

from argparse import Namespace

from agents_runtime.cli.secrets import typed
from agents_runtime.core.errors import BadInput
from agents_runtime.core.money import format_usd
from marketplace.remote import login as logins
from marketplace.remote import output
from marketplace.remote.client import Store


def login(arguments: Namespace) -> int:
    """The token is the last line that is read, so the output of `agentstore user` can be piped in."""
    url = logins.checked(arguments.url).url
    if not (lines := typed(f"A token, from {url}/account/tokens: ").strip().splitlines()):
        raise BadInput(f"No token was given. Make one at {url}/account/tokens, and paste it or pipe it in.")
    store = Store(logins.checked(url, lines[-1]))
    me = store.get("me")
    logins.save(store.login)
    return output.result(arguments, me, f"Signed in to {url} as {me['email']}. The token is kept in {logins.path()}.")


def logout(arguments: Namespace) -> int:
    if arguments.revoke and (kept := logins.saved()):
        Store(kept).send("DELETE", "me/token")
    was_kept = logins.path().exists()
    logins.path().unlink(missing_ok=True)
    told = (
        "The token is revoked." if arguments.revoke else "The token is forgotten here, and works until it is revoked."
    )
    revoked = {"revoked": was_kept and arguments.revoke}
    return output.result(arguments, revoked, told if was_kept else "No token was kept.")


def whoami(arguments: Namespace) -> int:
    store = Store()
    me = store.get("me")
    token = me["token"]
    wallet = store.get("wallet") if "read" in token["scopes"] else None
    limit = token["limit_micros"]
    return output.result(
        arguments,
        me | {"store": store.login.url, "wallet": wallet},
        f"{me['email']} at {store.login.url}",
        f"Available: {format_usd(wallet['available_micros'])}" if wallet else "",
        f"Scopes: {', '.join(token['scopes'])}",
        f"Expires: {(token['expires_at'] or 'never')[:10]}",
        "" if limit is None else f"Used {format_usd(token['used_micros'])} of its limit of {format_usd(limit)}",
    )
