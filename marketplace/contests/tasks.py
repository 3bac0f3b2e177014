from marketplace.config.celery import app
from marketplace.contests import services

_hold_back = app.task(services.hold_back_later_sales, name="contests.hold_back")
app.add_periodic_task(300.0, _hold_back.s(), name="contests", expires=300)
