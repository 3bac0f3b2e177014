"""The store: Django apps, the pages and API over them, and the embedded stack that runs it all."""
