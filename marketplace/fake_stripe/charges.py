"""Checkouts, refunds and disputes: what the store asks for, and what a buyer or their bank then does."""

from marketplace.fake_stripe.books import Books, Invalid, Json, Rejection

MIN_CHARGE, MAX_CHARGE = 50, 99_999_999
MIN_LIFE_S, MAX_LIFE_S = 30 * 60, 24 * 60 * 60
DISPUTE_FEE = 15_00


def create_checkout(books: Books, params: Json) -> Json:
    prices = [(item["price_data"], int(item["quantity"])) for item in params["line_items"]]
    amount = sum(int(price["unit_amount"]) * quantity for price, quantity in prices)
    if not MIN_CHARGE <= amount <= MAX_CHARGE:
        code = "amount_too_small" if amount < MIN_CHARGE else "amount_too_large"
        raise Invalid("The total must be between $0.50 and $999,999.99.", code)
    life_s = int(params["expires_at"]) - books.now() if "expires_at" in params else MAX_LIFE_S
    if not MIN_LIFE_S <= life_s <= MAX_LIFE_S:
        raise Invalid("expires_at must be between 30 minutes and 24 hours from now.")
    checkout = books.add(
        "checkout.session",
        "cs_test",
        mode=params["mode"],
        status="open",
        payment_status="unpaid",
        payment_intent=None,
        amount_total=amount,
        currency=prices[0][0]["currency"],
        client_reference_id=params.get("client_reference_id"),
        customer_email=params.get("customer_email"),
        metadata=params.get("metadata", {}),
        success_url=web_address(params["success_url"]),
        cancel_url=web_address(params["cancel_url"]),
        expires_at=books.now() + life_s,
        livemode=False,
        _title=prices[0][0]["product_data"]["name"],
        _payment_metadata=params.get("payment_intent_data", {}).get("metadata", {}),
    )
    return books.update(checkout, url=f"{books.address}/checkout/{checkout['id']}")


def web_address(text: str) -> str:
    if not (text.startswith(("http://", "https://")) and text.isascii() and text.isprintable()):
        raise Invalid("Not a valid URL.", "url_invalid")
    return text


def expire(books: Books, checkout_id: str) -> Json:
    checkout = books.update(_open(books, checkout_id), status="expired", url=None)
    books.announce(checkout, "checkout.session.expired")
    return checkout


def expire_overdue(books: Books) -> None:
    for checkout in books.find("checkout.session", status="open"):
        if checkout["expires_at"] <= books.now():
            expire(books, checkout["id"])


def pay(books: Books, checkout_id: str, *, delayed: bool = False) -> Json:
    """Returns the payment. A delayed one completes the checkout, unpaid, and waits for `settle`."""
    checkout = _open(books, checkout_id)
    payment = books.add(
        "payment_intent",
        "pi",
        status="processing",
        amount=checkout["amount_total"],
        amount_received=0,
        currency=checkout["currency"],
        latest_charge=None,
        metadata=checkout["_payment_metadata"],
        livemode=False,
    )
    books.update(checkout, status="complete", url=None, payment_intent=payment["id"])
    if not delayed:
        _collect(books, checkout, payment, "ch", "charge")
    books.announce(checkout, "checkout.session.completed")
    return payment


def settle(books: Books, payment_id: str, *, succeeds: bool = True) -> None:
    payment = books.get("payment_intent", payment_id)
    if payment["status"] != "processing":
        raise Rejection("This payment is not waiting for the bank.", "payment_intent_unexpected_state")
    [checkout] = books.find("checkout.session", payment_intent=payment_id)
    if succeeds:
        _collect(books, checkout, payment, "py", "payment")
    else:
        books.update(payment, status="requires_payment_method")
    books.announce(checkout, f"checkout.session.async_payment_{'succeeded' if succeeds else 'failed'}")


def _open(books: Books, checkout_id: str) -> Json:
    checkout = books.get("checkout.session", checkout_id)
    if checkout["status"] != "open":
        raise Rejection(f"This checkout is {checkout['status']}, no longer open.")
    return checkout


def _collect(books: Books, checkout: Json, payment: Json, prefix: str, kind: str) -> None:
    amount = payment["amount"]
    charge = books.add(
        "charge",
        prefix,
        status="succeeded",
        amount=amount,
        amount_refunded=0,
        refunded=False,
        disputed=False,
        currency=payment["currency"],
        payment_intent=payment["id"],
        livemode=False,
    )
    books.move(charge, amount, kind, "charge", fee=30 + amount * 29 // 1000)
    books.update(payment, status="succeeded", amount_received=amount, latest_charge=charge["id"])
    books.update(checkout, payment_status="paid")


def _charge_of(books: Books, payment_id: str) -> Json:
    if not (charge_id := books.get("payment_intent", payment_id)["latest_charge"]):
        raise Rejection("This payment has no successful charge.", "payment_intent_unexpected_state")
    return books.get("charge", charge_id)


def create_refund(books: Books, params: Json) -> Json:
    charge = _charge_of(books, params["payment_intent"])
    left = charge["amount"] - charge["amount_refunded"]
    amount = int(params.get("amount", left))
    if any(
        not dispute["is_charge_refundable"]
        for dispute in books.find("dispute", payment_intent=params["payment_intent"])
    ):
        raise Rejection("This charge has been charged back, so it cannot be refunded.", "charge_disputed")
    if not left:
        raise Rejection("This charge has already been refunded.", "charge_already_refunded")
    if not 0 < amount <= left:
        raise Rejection(f"A refund must be between $0.01 and the ${left / 100:,.2f} that is left.", "amount_too_large")
    refund = books.add(
        "refund",
        "re",
        status="pending" if books.holds_refunds else "succeeded",
        amount=amount,
        currency=charge["currency"],
        charge=charge["id"],
        payment_intent=charge["payment_intent"],
        metadata=params.get("metadata", {}),
    )
    books.update(refund, balance_transaction=books.move(refund, -amount, "refund")["id"])
    books.update(charge, amount_refunded=charge["amount_refunded"] + amount, refunded=amount == left)
    books.announce(refund, "refund.created")
    books.announce(charge, "charge.refunded")
    return refund


def complete_refund(books: Books, refund_id: str) -> None:
    refund = books.get("refund", refund_id)
    if refund["status"] != "pending":
        raise Rejection("This refund is not pending.")
    books.announce(books.update(refund, status="succeeded"), "refund.updated")


def fail_refund(books: Books, refund_id: str) -> None:
    """As when the card has been closed. It can happen to a refund that had succeeded."""
    refund = books.get("refund", refund_id)
    if refund["status"] == "failed":
        raise Rejection("This refund has already failed.")
    charge = books.get("charge", refund["charge"])
    books.update(charge, amount_refunded=charge["amount_refunded"] - refund["amount"], refunded=False)
    books.move(refund, refund["amount"], "refund_failure")
    books.announce(books.update(refund, status="failed"), "refund.updated", "refund.failed")


def dispute(books: Books, payment_id: str, *, amount: int | None = None, inquiry: bool = False) -> Json:
    """An inquiry takes no money until it is escalated."""
    charge = _charge_of(books, payment_id)
    if charge["disputed"]:
        raise Rejection("This charge has already been disputed.")
    books.update(charge, disputed=True)
    opened = books.add(
        "dispute",
        "dp",
        status="warning_needs_response" if inquiry else "needs_response",
        reason="fraudulent",
        amount=amount or charge["amount"],
        currency=charge["currency"],
        charge=charge["id"],
        payment_intent=payment_id,
        balance_transactions=[],
        is_charge_refundable=True,
        livemode=False,
    )
    books.announce(opened, "charge.dispute.created")
    if not inquiry:
        _withdraw(books, opened)
    return opened


def escalate(books: Books, dispute_id: str) -> None:
    inquiry = books.get("dispute", dispute_id)
    if inquiry["status"] != "warning_needs_response":
        raise Rejection("This is not an open inquiry.")
    books.announce(books.update(inquiry, status="needs_response"), "charge.dispute.updated")
    _withdraw(books, inquiry)


def _withdraw(books: Books, opened: Json) -> None:
    taken = books.move(opened, -opened["amount"], "adjustment", "dispute", fee=DISPUTE_FEE)
    books.update(opened, balance_transactions=[taken], is_charge_refundable=False)
    books.announce(opened, "charge.dispute.funds_withdrawn")


def close_dispute(books: Books, dispute_id: str, *, won: bool) -> None:
    opened = books.get("dispute", dispute_id)
    if opened["status"] == "warning_needs_response":
        books.update(opened, status="warning_closed")
    elif opened["status"] != "needs_response":
        raise Rejection("This dispute is already closed.")
    elif won:
        both = [*opened["balance_transactions"], books.move(opened, opened["amount"], "adjustment", "dispute_reversal")]
        books.update(opened, status="won", balance_transactions=both, is_charge_refundable=True)
        books.announce(opened, "charge.dispute.funds_reinstated")
    else:
        books.update(opened, status="lost")
    books.announce(opened, "charge.dispute.closed")
