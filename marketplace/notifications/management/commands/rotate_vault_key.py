from typing import Any

from django.core.management.base import BaseCommand, CommandError

from agents_runtime.core.errors import Unavailable
from agents_runtime.tools import keyring
from marketplace.accounts import second_factor
from marketplace.notifications import endpoints
from marketplace.receipts import keys as signing_keys
from marketplace.tariffs import keys
from marketplace.vault import model_keys
from marketplace.vault.services import reseal_all


class Command(BaseCommand):
    help = "Encrypts all that the vault's key guards with a new key, or the first of AGENTSTORE_VAULT_KEY if it is set."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            keyring.add_key()
        except Unavailable as error:
            raise CommandError(str(error)) from error
        counts = [
            reseal_all(),
            second_factor.reseal_all(),
            keys.reseal_all(),
            signing_keys.reseal_all(),
            model_keys.reseal_all(),
            endpoints.reseal_all(),
        ]
        resealed, unopened = map(sum, zip(*counts, strict=True))
        self.stdout.write(f"Secrets encrypted with the newest key: {resealed:,}.")
        if unopened:
            raise CommandError(f"Secrets that no key opens: {unopened:,}. Put their old key back, after the new one.")
