"""Schemathesis against the OpenAPI schema. SCHEMA_EXAMPLES and SCHEMA_SEED make it longer, or different."""

import os
import re
from collections import Counter

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from tests.support.memory import on_this_thread
from tests.support.things import everything

EXAMPLES, SEED = int(os.environ.get("SCHEMA_EXAMPLES", "3")), int(os.environ.get("SCHEMA_SEED", "1"))
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
# Where a parameter's name is not that of its thing.
OTHER_NAMES = {
    "/drafts/{draft_id}": {"draft_id": "checks_draft"},
    "/invitations/{token}": {"token": "seat"},
    "/leaderboards/{suite}": {"suite": "board"},
    "/organisations/invitations/": {"invitation_id": "invitation_to_owner"},
    "/suites/": {"suite": "own_suite"},
}
IN_BODIES = {"team": "slug", "install": "own_install", "suite": "own_suite", "organisation": "organisation_id"}


@pytest.fixture
def app(monkeypatch):
    """Each request is undone, so that every one meets the same things."""
    on_this_thread(monkeypatch)
    django = get_wsgi_application()

    def undone(environ, start_response):
        with transaction.atomic():
            body = list(django(environ, start_response))
            transaction.set_rollback(True)
        return body

    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield undone
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_the_schema_is_valid_and_made_without_a_guess():
    GENERATOR_STATS.reset()
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert not GENERATOR_STATS, [*GENERATOR_STATS._warn_cache, *GENERATOR_STATS._error_cache]
    operations = [each for path in schema["paths"].values() for each in path.values()]
    assert all(each["responses"]["429"]["content"]["application/json"] for each in operations)


@pytest.mark.timeout(600 + 60 * EXAMPLES)
def test_no_request_meets_a_server_error_or_an_answer_outside_the_schema(app, person, model, stripe, settings, caplog):
    settings.RATE_LIMIT = 10**8
    owner = person(10_000_000)
    things, faults, statuses = everything(owner, person(), person, model), {}, Counter()
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema", app)
    for operation in (each.ok() for each in schema.get_all_operations()):
        for case in cases_for(operation, things):
            caplog.clear()
            try:
                response = case.call(headers={"Authorization": f"Bearer {owner.token}"})
                statuses[operation.label, response.status_code] += 1
                case.validate_response(response, checks=CHECKS)
            except (Exception, BaseExceptionGroup) as error:
                faults.setdefault(
                    operation.label, f"{case.query} {case.body!r:.300}\n{words_of(error):.600}\n{caplog.text[-600:]}"
                )
    assert not faults, "\n\n".join(f"{label}: {fault}" for label, fault in faults.items())
    reads = {label for label, _ in statuses if label.startswith("GET")}
    assert {label for label in reads if not statuses[label, 200]} == set()  # or its answer has not been compared
    print(f"{statuses.total():,} requests to {len({label for label, _ in statuses})} operations")


def cases_for(operation, things):
    """Valid and invalid ones. All but a few name things that exist, or they would meet nothing but a 404."""
    names = next((names for part, names in OTHER_NAMES.items() if f"/v1{part}" in operation.path), {})
    real = {name: str(things[names.get(name, name)]) for name in re.findall(r"{(\w+)}", operation.path)}
    found = [operation.Case(path_parameters=real)] if operation.method == "get" else []
    has_more = bool(list(operation.body) or list(operation.query) or list(operation.headers))
    modes = [GenerationMode.POSITIVE, GenerationMode.NEGATIVE] if has_more else [GenerationMode.POSITIVE]

    @seed(SEED)
    @settings(max_examples=EXAMPLES if has_more else 1 + EXAMPLES // 10, phases=[Phase.generate], derandomize=False)
    @given(st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in modes)))
    def collect(case):
        if len(found) % 5 != 4:
            case.path_parameters = real
            if isinstance(case.body, dict):
                case.body |= {name: str(things[thing]) for name, thing in IN_BODIES.items() if case.body.get(name)}
        found.append(case)

    collect()
    return found


def words_of(error):
    return "\n".join(map(str, error.exceptions)) if isinstance(error, BaseExceptionGroup) else repr(error)
