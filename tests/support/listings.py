"""Teams that have been through review, by the services that the pages use."""

from marketplace.accounts.models import Profile
from marketplace.catalog import publishing
from marketplace.catalog.services import save_private_team


def with_profile(user):
    Profile.objects.get_or_create(user=user, defaults={"handle": f"creator-{user.pk}", "name": f"Creator {user.pk}"})
    return user


def submitted(owner, template, visibility="public"):
    version = save_private_team(owner=with_profile(owner), template=template)
    publishing.submit(user=owner, version=version, visibility=visibility)
    return version


def published(owner, template, visibility="public"):
    """With the name of one of the owner's teams, it is that team's next version."""
    version = submitted(owner, template, visibility)
    publishing.approve(version=version)
    return version
