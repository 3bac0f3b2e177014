"""Settings, routes, and the ASGI and Celery applications."""
