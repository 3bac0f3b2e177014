from marketplace.config.celery import app
from marketplace.notifications import sending, telling


def tell() -> None:
    telling.pass_on_news()
    sending.send_due()


app.add_periodic_task(2.0, app.task(tell, name="notifications.tell").s(), name="tell", expires=2)
app.add_periodic_task(
    3600.0, app.task(sending.forget_old, name="notifications.forget").s(), name="deliveries", expires=3600
)
