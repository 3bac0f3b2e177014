"""A wallet's statement, as pages and as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from decimal import Decimal

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from marketplace import links
from marketplace.evidence.spreadsheet import as_text
from marketplace.ledger.kinds import OWNERS_ACCOUNTS, AccountKind
from marketplace.payments import statements
from marketplace.personal_data.batches import in_batches
from marketplace.refusals import Refusal
from marketplace.web import statement_lines
from marketplace.web.purses import Purse, of_a_wallet

LINES_PER_PAGE = 50
MAX_CSV_ROWS = 100_000


@require_safe
@of_a_wallet
def statement(request: HttpRequest, purse: Purse) -> HttpResponse:
    try:
        found = statements.of(purse.wallet, statements.read_month(request.GET.get("month", "")))
    except Refusal as refusal:
        return _start_again(request, purse, refusal)
    page = Paginator(found.transfers, LINES_PER_PAGE).get_page(request.GET.get("page"))
    always = (AccountKind.AVAILABLE, AccountKind.HELD)
    context = {
        "month": found.month,
        "months": sorted({*statements.months_of(purse.wallet), *filter(None, [found.month])}, reverse=True),
        "balances": [
            each for each in found.balances if each.kind in always or each.opening_micros or each.closing_micros
        ],
        "page": page,
        "lines": statement_lines.lines(purse, list(page)),
    }
    return render(request, "wallet/statement.html", purse.context | context)


@require_safe
@of_a_wallet
def download(request: HttpRequest, purse: Purse) -> HttpResponse:
    try:
        found = statements.of(purse.wallet, statements.read_month(request.GET.get("month", "")))
        if (count := found.transfers.count()) > MAX_CSV_ROWS:
            remedy = "Read it through the API." if found.month else "Choose a month."
            raise Refusal(f"A download holds {MAX_CSV_ROWS:,} lines, and this would have {count:,}. {remedy}")
    except Refusal as refusal:
        return _start_again(request, purse, refusal)
    text = io.StringIO()
    text.write("\N{BYTE ORDER MARK}")
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(_rows(request, purse, found))
    name = f"statement-{found.month:%Y-%m}.csv" if found.month else "statement.csv"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(text.getvalue(), content_type="text/csv; charset=utf-8", headers=headers)


def _rows(request: HttpRequest, purse: Purse, found: statements.Statement) -> Iterator[list[object]]:
    """Oldest first, so each column of amounts adds up from its opening balance to its closing one."""

    def row(words: Iterable[object], amounts: Iterable[int]) -> list[object]:
        return [*words, purse.wallet.currency, *(Decimal(micros).scaleb(-6) for micros in amounts)]

    yield ["id", "at", "kind", "what", "about", "link", "member", "currency", *OWNERS_ACCOUNTS]
    yield row(["", "", "opening", "Opening balance", "", "", ""], (each.opening_micros for each in found.balances))
    for batch in in_batches(found.transfers):
        for line in statement_lines.lines(purse, batch):
            transfer, link = line.transfer, line.link or statement_lines.Link("")
            about = link.detail or line.team or link.text
            words = [transfer.pk, transfer.created_at.isoformat(timespec="seconds"), transfer.kind]
            words += [transfer.get_kind_display(), about and as_text(about)]
            words += [link.path and links.absolute(request, link.path), line.member and as_text(line.member)]
            yield row(words, map(line.change_to, OWNERS_ACCOUNTS))
    yield row(["", "", "closing", "Closing balance", "", "", ""], (each.closing_micros for each in found.balances))


def _start_again(request: HttpRequest, purse: Purse, refusal: Refusal) -> HttpResponse:
    messages.error(request, str(refusal))
    return redirect(purse.url("statement"))
