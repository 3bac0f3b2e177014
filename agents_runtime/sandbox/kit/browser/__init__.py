"""`browse`: uses a page as a person would, in headless Chromium, and says briefly what happened."""


class Failed(Exception):
    """The page or its server did not do what was asked. The message is for whoever wrote it."""


class Stuck(Failed):
    """The page no longer answers, so nothing more can be learnt from it."""


def shorten(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else f"{text[:max_chars]}..."
