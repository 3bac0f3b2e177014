import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "marketplace.config.settings")
_django = get_asgi_application()

from marketplace.api import parsing, sockets  # noqa: E402 (they need Django to be set up)
from marketplace.previews import gateway  # noqa: E402

_store = ProtocolTypeRouter({"http": parsing.limit_bodies(_django), "websocket": URLRouter(sockets.routes)})
application = gateway.in_front_of(_store)
