"""The team, install or organisation that a request names."""

from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest

from marketplace.catalog import queries as catalog
from marketplace.catalog.models import Version
from marketplace.installs import queries as installs
from marketplace.installs.models import Install
from marketplace.organisations import queries as organisations
from marketplace.organisations.models import Organisation
from marketplace.refusals import Forbidden
from marketplace.web.context import signed_in, visitor


def version_for(request: HttpRequest, slug: str) -> Version:
    try:
        return catalog.latest_version(user=visitor(request), slug=slug)
    except Version.DoesNotExist as error:
        raise Http404 from error


def install_in(request: HttpRequest, slug: str) -> Install | None:
    """The one in the query string; or else the user's own, if they have one."""
    user = signed_in(request)
    if "install" not in request.GET:
        return installs.find(user=user, slug=slug, organisation=None)
    try:
        return installs.used_by(user).get(pk=request.GET["install"], listing__slug=slug)
    except (Install.DoesNotExist, ValidationError) as error:
        raise Http404 from error


def posted_version(request: HttpRequest, slug: str, *, field: str = "version") -> tuple[Version, bool]:
    """The one that the form was made for, if it is still the latest or installed. Nobody runs what they did not see."""
    if field not in request.POST:
        install = install_in(request, slug)
        return install.version if install else version_for(request, slug), True
    if not (versions := installs.versions_to_launch(user=signed_in(request), slug=slug)):
        raise Http404
    shown = next((each for each in versions if str(each.number) == request.POST[field]), None)
    return shown or versions[0], shown is not None


def organisation_in(request: HttpRequest) -> Organisation | None:
    """The one that the form chose. It is a refusal and not a 404, so a member just removed keeps what they typed."""
    chosen = request.POST.get("organisation")
    try:
        return organisations.joined_by(signed_in(request)).get(pk=chosen) if chosen else None
    except (Organisation.DoesNotExist, ValidationError) as error:
        raise Forbidden("You are not a member of that organisation.", field="organisation") from error
