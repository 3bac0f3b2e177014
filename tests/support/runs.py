"""Moves a run along as a worker would, without one."""

import uuid

from asgiref.sync import async_to_sync
from django.db import transaction

from agents_runtime.core.events import CallReserved, CallSettled, FileWritten
from agents_runtime.core.journal import Entry
from agents_runtime.core.money import Price
from agents_runtime.workspace.files import reference
from marketplace.books import audit as books
from marketplace.catalog.queries import latest_version
from marketplace.runs import leases, recording, services
from marketplace.runs.files import StoredBlobs


def launch(user, cap_micros=100_000, goal="a goal", **more):
    version = latest_version(user=user, slug="solo")
    return services.launch(user=user, version=version, goal=goal, cap_micros=cap_micros, **more)


@transaction.atomic
def write(lease, event, key=None, **private):
    recording.append(leases.locked(lease), [Entry(key=key or uuid.uuid4().hex, event=event, private=private)])


def reserve(lease, micros, role="Engineer"):
    call = uuid.uuid4().hex
    price = Price.flat(input=1, output=1)
    write(
        lease,
        CallReserved(
            call=call,
            step="s",
            title="t",
            role=role,
            model="m",
            price=price,
            max_output_tokens=1,
            reserved_micros=micros,
        ),
    )
    return call


def settle(lease, call, micros):
    write(lease, CallSettled(call=call, outcome="answered", charged_micros=micros), text="", finish="complete")


def write_file(lease, path, content):
    file = reference(content)
    async_to_sync(StoredBlobs().put)(file.digest, content)
    write(lease, FileWritten(step="s", path=path, file=file))


def audit():
    return list(books.faults())
