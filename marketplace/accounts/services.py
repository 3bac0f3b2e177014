from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from marketplace.accounts.models import Party, User
from marketplace.refusals import Refusal

MAX_EMAIL_CHARS = 254


def enrol(user: User) -> User:
    """Saves a new user, with the party that will own their wallet."""
    with transaction.atomic():
        user.party = Party.objects.create(kind=Party.Kind.PERSON)
        user.save()
    return user


@transaction.atomic
def find_or_create_user(*, email: str) -> User:
    """A user made here has no password until they reset it."""
    email = email.strip().lower()
    try:
        validate_email(email if len(email) <= MAX_EMAIL_CHARS and email.isprintable() else "")
    except ValidationError as error:
        raise Refusal(f"{email[:80]!r} is not an e-mail address.", field="email") from error
    if existing := User.objects.filter(email__iexact=email).first():
        return existing
    user = User(email=email)
    user.set_unusable_password()
    EmailAddress.objects.create(user=enrol(user), email=email, primary=True)
    return user
