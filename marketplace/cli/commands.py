"""The store's commands. Django's models can be imported only once `attached` has set it up."""

import uuid
from argparse import Namespace

from agents_runtime.cli import EXIT_FAILED
from agents_runtime.core.folders import home
from agents_runtime.core.money import format_usd, parse_usd
from marketplace.stack.attach import attached


def up(arguments: Namespace) -> int:
    from marketplace.stack.up import up

    up(port=arguments.port)
    return 0


def doctor(arguments: Namespace) -> int:
    from marketplace.stack.doctor import doctor

    return 0 if doctor() else EXIT_FAILED


def check_stripe(arguments: Namespace) -> int:
    from marketplace.stack import stripe_account

    return 0 if stripe_account.check() else EXIT_FAILED


def user(arguments: Namespace) -> int:
    credit_micros = 0 if arguments.credit is None else parse_usd(arguments.credit)
    limit_micros = None if arguments.limit is None else parse_usd(arguments.limit)
    with attached():
        from django.db import transaction

        from marketplace.accounts import services, tokens
        from marketplace.ledger import queries
        from marketplace.ledger import services as ledger
        from marketplace.moderation import roles

        with transaction.atomic():
            person = services.find_or_create_user(email=arguments.email)
            told = roles.admit(user=person, as_operator=arguments.operator)
            wallet = ledger.wallet_of(person.party)
            if credit_micros:
                ledger.grant_demo_credit(wallet=wallet, amount_micros=credit_micros, reference=f"grant:{uuid.uuid4()}")
            token = tokens.issue(user=person, scopes=arguments.scope, days=arguments.days, limit_micros=limit_micros)
        kind = " in demo credit, which is play money" if wallet.is_demo else ""
        print(
            f"{person.email} has {format_usd(queries.balance(wallet).available_micros)} available{kind}.",
            *told,
            sep="\n",
        )
    print(f"A new API token, which is shown only once:\n{token}")
    return 0


def add_suite(arguments: Namespace) -> int:
    from agents_runtime.evals import reading

    whole = reading.load_suite(arguments.file)
    with attached():
        from marketplace.measurements.suites import thinned
        from marketplace.moderation import suites

        stored = suites.add(operator=None, suite=thinned(whole, arguments.every))
    print(f"The store has {stored.title}, at /suites/{stored.slug}. Cases: {stored.case_count:,}.")
    return 0


def audit(arguments: Namespace) -> int:
    from marketplace.stack import fake_stripe

    with attached(), fake_stripe.for_a_command():
        from django.db import connection, transaction

        from marketplace.books import audit as books
        from marketplace.ledger.models import Transfer
        from marketplace.runs.models import Run

        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")  # runs may go on meanwhile
            faults = list(books.faults())
            checked = f"Transfers: {Transfer.objects.count():,}. Runs: {Run.objects.count():,}."
            clean = "The ledger balances and agrees with every run and payment."
            if not Transfer.objects.exists():
                clean = f"The ledger is empty. If it should not be, check AGENTSTORE_HOME ({home()}) and DATABASE_URL."
        faults += books.faults_at_stripe()
    print("\n".join(faults) or clean, checked, sep="\n")
    return EXIT_FAILED if faults else 0


def backup(arguments: Namespace) -> int:
    with attached(prepare=False):
        from marketplace.stack import backups

        count = backups.make(arguments.file)
    print(f"{arguments.file} has the database and {count:,} files. It holds the store's keys too, so keep it secret.")
    return 0


def restore(arguments: Namespace) -> int:
    with attached(prepare=False):
        from marketplace.stack import backups

        count = backups.restore(arguments.file)
    print(f"The database and {count:,} files are restored. Start the store, and run `agentstore audit`.")
    return 0
