"""Connected accounts, and transfers to them."""

from datetime import UTC, datetime

from marketplace.fake_stripe.books import Books, Invalid, Json, Rejection
from marketplace.fake_stripe.charges import web_address

ACCOUNT, LINK = "v2.core.account", "v2.core.account_link"
LINK_LIFE_S = 300


def create_account(books: Books, params: Json) -> Json:
    account = books.add(
        ACCOUNT,
        "acct",
        created=_iso(books.now()),
        contact_email=params["contact_email"],
        dashboard=params["dashboard"],
        applied_configurations=list(params["configuration"]),
        metadata=params.get("metadata", {}),
        livemode=False,
        _can_be_paid=False,
    )
    return show_account(books, params, account["id"])


def show_account(books: Books, params: Json, account_id: str) -> Json:
    """As in Stripe's v2, the configuration is there only if it was asked for."""
    account = books.get(ACCOUNT, account_id)
    transfers: Json = {"status": "active" if account["_can_be_paid"] else "restricted", "status_details": []}
    configuration = {
        "recipient": {"applied": True, "capabilities": {"stripe_balance": {"stripe_transfers": transfers}}}
    }
    return {
        **account,
        "configuration": configuration if "configuration.recipient" in params.get("include", ()) else None,
    }


def set_can_be_paid(books: Books, account_id: str, *, can: bool) -> None:
    books.update(books.get(ACCOUNT, account_id), _can_be_paid=can)


def create_link(books: Books, params: Json) -> Json:
    for name in ("refresh_url", "return_url"):
        web_address(params["use_case"]["account_onboarding"][name])
    link = books.add(
        LINK,
        "link",
        account=books.get(ACCOUNT, params["account"])["id"],
        use_case=params["use_case"],
        created=_iso(books.now()),
        expires_at=_iso(books.now() + LINK_LIFE_S),
        livemode=False,
        _was_opened=False,
    )
    return {**link, "url": f"{books.address}/onboarding/{link['id']}"}


def open_link(books: Books, link: Json) -> bool:
    """Whether it still worked. It will not again."""
    worked = not link["_was_opened"] and _iso(books.now()) < link["expires_at"]
    books.update(link, _was_opened=True)
    return bool(worked)


def create_login_link(books: Books, params: Json, account_id: str) -> Json:
    if not books.get(ACCOUNT, account_id)["_can_be_paid"]:
        raise Rejection("Cannot create a login link for an account that has not completed onboarding.")
    return {"object": "login_link", "created": books.now(), "url": f"{books.address}/accounts/{account_id}"}


def create_transfer(books: Books, params: Json) -> Json:
    amount, account = _positive(params["amount"]), books.get(ACCOUNT, params["destination"])
    if not account["_can_be_paid"]:
        raise Rejection("The destination account cannot receive transfers.", "insufficient_capabilities_for_transfer")
    if amount > books.balance():
        raise Rejection("You have insufficient available funds in your Stripe account.", "balance_insufficient")
    transfer = books.add(
        "transfer",
        "tr",
        amount=amount,
        amount_reversed=0,
        reversed=False,
        currency=params["currency"],
        destination=account["id"],
        transfer_group=params.get("transfer_group"),
        metadata=params.get("metadata", {}),
        livemode=False,
    )
    books.set_balance(books.balance(account["id"]) + amount, account["id"])
    books.update(transfer, balance_transaction=books.move(transfer, -amount, "transfer")["id"])
    books.announce(transfer, "transfer.created")
    return transfer


def create_reversal(books: Books, params: Json, transfer_id: str) -> Json:
    transfer = books.get("transfer", transfer_id)
    left, account_id = transfer["amount"] - transfer["amount_reversed"], transfer["destination"]
    amount = _positive(params.get("amount", left))
    if amount > left:
        raise Rejection(f"Only ${left / 100:,.2f} of this transfer is left to reverse.", "amount_too_large")
    if amount > books.balance(account_id):
        raise Rejection("The connected account's balance does not cover this reversal.", "balance_insufficient")
    reversal = books.add(
        "transfer_reversal",
        "trr",
        amount=amount,
        currency=transfer["currency"],
        transfer=transfer_id,
        metadata=params.get("metadata", {}),
    )
    books.set_balance(books.balance(account_id) - amount, account_id)
    books.update(
        reversal, balance_transaction=books.move(transfer, amount, "transfer_refund", "transfer_reversal")["id"]
    )
    books.update(transfer, amount_reversed=transfer["amount_reversed"] + amount, reversed=amount == left)
    books.announce(transfer, "transfer.reversed")
    return reversal


def _positive(amount: str | int) -> int:
    if int(amount) <= 0:
        raise Invalid("The amount must be at least one cent.", "parameter_invalid_integer")
    return int(amount)


def _iso(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.000Z"
