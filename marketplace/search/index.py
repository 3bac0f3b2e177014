from agents_runtime.template import Team


def put(*, listing_id: int, team: Team) -> None:
    pass  # PLACEHOLDER
