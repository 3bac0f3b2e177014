from allauth.account.models import EmailAddress
from django.db import transaction

from marketplace.accounts import typed
from marketplace.accounts.models import Party, User


def enrol(user: User) -> User:
    """Saves a new user, with the party that will own their wallet."""
    with transaction.atomic():
        user.party = Party.objects.create(kind=Party.Kind.PERSON)
        user.save()
    return user


@transaction.atomic
def find_or_create_user(*, email: str) -> User:
    """A user made here has no password until they reset it. The operator vouches for their address."""
    email = typed.address(email)
    if existing := User.objects.filter(email__iexact=email).first():
        return existing
    user = User(email=email)
    user.set_unusable_password()
    EmailAddress.objects.create(user=enrol(user), email=email, primary=True, verified=True)
    return user


def lock(user: User) -> None:
    """Puts this transaction in line behind any other that counts or changes what the user has, and reads them anew."""
    user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))
