from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from marketplace.accounts import second_factor
from marketplace.accounts.models import User


class Command(BaseCommand):
    help = "Turns off two-factor sign-in for someone who has lost their app and their recovery codes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, email: str, **options: Any) -> None:
        user = User.objects.filter(email__iexact=email).first()
        if user is None or not second_factor.is_on(user):
            raise CommandError(f"No account with two-factor sign-in has the address {email}.")
        second_factor.remove(user=user)
        self.stdout.write(f"{user.email} now signs in with a password alone.")
