"""The pages that stand in for Stripe's: checkout, onboarding, a creator's account and the platform's dashboard."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from marketplace.fake_stripe import charges, connect
from marketplace.fake_stripe.books import Books, Json, Rejection

PAGE_SIZE = 20

_templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_templates.filters["usd"] = lambda cents: f"{'-' if cents < 0 else ''}${abs(cents) // 100:,}.{abs(cents) % 100:02}"
_ACTIONS: dict[str, Callable[[Books, str], object]] = {
    "settle": charges.settle,
    "bounce": partial(charges.settle, succeeds=False),
    "dispute": charges.dispute,
    "fail_refund": charges.fail_refund,
    "win": partial(charges.close_dispute, won=True),
    "lose": partial(charges.close_dispute, won=False),
}


@dataclass(frozen=True)
class Page:
    status: int
    html: str = ""
    to: str = ""


def answer(books: Books, method: str, path: str, params: Json) -> Page:
    section, _, object_id = path.strip("/").partition("/")
    form = {name: value for name, value in params.items() if isinstance(value, str)}
    try:
        with books.changing():
            if (view := _VIEWS.get((method, section))) is None:
                raise Rejection("There is no such page.", status=404)
            return view(books, object_id, form)
    except Rejection as rejection:
        return Page(rejection.status, _templates.get_template("refused.html").render(reason=str(rejection)))


def _show(name: str, **context: object) -> Page:
    return Page(200, _templates.get_template(f"{name}.html").render(context))


def _checkout(books: Books, checkout_id: str, form: dict[str, str]) -> Page:
    return _show("checkout", checkout=books.get("checkout.session", checkout_id))


def _pay(books: Books, checkout_id: str, form: dict[str, str]) -> Page:
    checkout = books.get("checkout.session", checkout_id)
    if checkout["status"] != "complete":  # a second click goes where the first did
        charges.pay(books, checkout_id, delayed=form.get("method") == "delayed")
    return Page(303, to=checkout["success_url"].replace("{CHECKOUT_SESSION_ID}", checkout_id))


def _onboarding(books: Books, link_id: str, form: dict[str, str]) -> Page:
    link = books.get(connect.LINK, link_id)
    urls = link["use_case"]["account_onboarding"]
    if not connect.open_link(books, link):
        return Page(303, to=urls["refresh_url"])
    return _show("onboarding", account=books.get(connect.ACCOUNT, link["account"]), return_url=urls["return_url"])


def _onboard(books: Books, link_id: str, form: dict[str, str]) -> Page:
    link = books.get(connect.LINK, link_id)
    connect.set_can_be_paid(books, link["account"], can=True)
    return Page(303, to=link["use_case"]["account_onboarding"]["return_url"])


def _account(books: Books, account_id: str, form: dict[str, str]) -> Page:
    transfers, older = _paged(books, "transfer", form, destination=account_id)
    account = books.get(connect.ACCOUNT, account_id)
    return _show("account", account=account, balance=books.balance(account_id), transfers=transfers, older=older)


def _pay_out(books: Books, account_id: str, form: dict[str, str]) -> Page:
    books.set_balance(0, books.get(connect.ACCOUNT, account_id)["id"])
    return Page(303, to=f"/accounts/{account_id}")


def _dashboard(books: Books, _: str, form: dict[str, str]) -> Page:
    payments, older = _paged(books, "payment_intent", form)
    for payment in payments:
        [payment["checkout"]] = books.find("checkout.session", payment_intent=payment["id"])
        payment["charge"] = payment["latest_charge"] and books.get("charge", payment["latest_charge"])
        payment["refunds"] = books.find("refund", payment_intent=payment["id"], limit=PAGE_SIZE)
        payment["disputes"] = books.find("dispute", payment_intent=payment["id"])
    return _show("dashboard", balance=books.balance(), payments=payments, older=older)


def _act(books: Books, _: str, form: dict[str, str]) -> Page:
    action, object_id = form.get("action", ""), form.get("id", "")
    if action == "refund":
        charges.create_refund(books, {"payment_intent": object_id, "amount": _cents(form.get("amount", ""))})
    elif action in _ACTIONS:
        _ACTIONS[action](books, object_id)
    else:
        raise Rejection("There is no such action.")
    return Page(303, to="/")


def _cents(typed: str) -> int:
    if not (amount := re.fullmatch(r"\$?(\d{1,6})(?:\.(\d\d?))?", typed.strip(), re.ASCII)):
        raise Rejection("Give the amount in dollars and cents, such as 2.50.")
    return int(amount[1]) * 100 + int((amount[2] or "").ljust(2, "0"))


def _paged(books: Books, kind: str, form: dict[str, str], **filters: str) -> tuple[list[Json], str]:
    found = books.find(kind, limit=PAGE_SIZE + 1, after=form.get("after", ""), since=0, **filters)
    return found[:PAGE_SIZE], found[PAGE_SIZE - 1]["id"] if len(found) > PAGE_SIZE else ""


_VIEWS = {
    ("GET", ""): _dashboard,
    ("POST", ""): _act,
    ("GET", "checkout"): _checkout,
    ("POST", "checkout"): _pay,
    ("GET", "onboarding"): _onboarding,
    ("POST", "onboarding"): _onboard,
    ("GET", "accounts"): _account,
    ("POST", "accounts"): _pay_out,
}
