from uuid import UUID

from agents_runtime.core.skills import Registry


def of_owner(*, owner_id: int, run_id: UUID) -> Registry | None:
    return None
