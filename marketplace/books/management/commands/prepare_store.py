from typing import Any

from django.core.management import BaseCommand, CommandError, call_command

from agents_runtime.core.errors import Unavailable
from marketplace.catalog import shelf
from marketplace.catalog.services import list_built_in_teams
from marketplace.measurements.suites import store_built_in_suites
from marketplace.payments import modes
from marketplace.runs import files


class Command(BaseCommand):
    help = "Brings the database up to this version: applies migrations, then lists the built-in teams and suites."

    def handle(self, *arguments: Any, **options: Any) -> None:
        call_command("migrate", interactive=False, verbosity=0)
        if clash := modes.clash():
            raise CommandError(clash)
        try:
            files.move_to_the_bucket()
        except Unavailable as error:
            raise CommandError(error) from error
        shelf.catch_up()
        list_built_in_teams()
        store_built_in_suites()
