import gc


def calm() -> None:
    """For a server that has loaded its modules, which the collector would otherwise keep walking while people wait."""
    gc.freeze()
    gc.set_threshold(20_000)
