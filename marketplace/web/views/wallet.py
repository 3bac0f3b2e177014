from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from marketplace.ledger.queries import statement
from marketplace.ledger.services import wallet_of
from marketplace.runs import queries as runs
from marketplace.web.context import signed_in

LINES_PER_PAGE = 50


@require_safe
@login_required
def wallet(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    own = wallet_of(user.party)
    page = Paginator(statement(own), LINES_PER_PAGE).get_page(request.GET.get("page"))
    by_reference = runs.referred_to(user, [transfer.reference for transfer in page])
    lines = [(transfer, by_reference.get(transfer.reference)) for transfer in page]
    return render(request, "wallet.html", {"wallet": own, "page": page, "lines": lines})
