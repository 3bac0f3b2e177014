import os
from importlib import import_module

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application

from marketplace.config import collector

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "marketplace.config.settings")
_django = get_asgi_application()

from marketplace.api import agents, parsing, sockets  # noqa: E402 (they need Django to be set up)
from marketplace.previews import gateway  # noqa: E402

_http = parsing.limit_bodies(agents.in_front_of(_django))
_store = ProtocolTypeRouter({"http": _http, "websocket": URLRouter(sockets.routes)})
application = gateway.in_front_of(_store)

import_module(settings.ROOT_URLCONF)  # now, and not in the first visitor's time
collector.calm()
