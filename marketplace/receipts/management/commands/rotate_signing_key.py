from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from marketplace.receipts import keys


class Command(BaseCommand):
    help = "Signs receipts with a new key from now on. The old one stays published, so its receipts still verify."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            key, lost = keys.rotate(now=timezone.now())
        except keys.CannotSign as error:
            raise CommandError(str(error)) from error
        self.stdout.write(f"The store now signs as {key.did}.")
        if lost:
            self.stdout.write(f"Teams that get a new identity, because no key of the vault opened theirs: {lost:,}.")
