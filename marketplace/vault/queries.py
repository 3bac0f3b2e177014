from agents_runtime.tools.secrets import Secret
from marketplace.accounts.models import User


def secrets_of(owner: User) -> list[Secret]:
    return []
