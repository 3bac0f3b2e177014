from uuid import UUID

from agents_runtime.core.memory import Memory


def of_install(*, owner_id: int, listing_id: int, run_id: UUID) -> Memory | None:
    return None
