from marketplace.config.celery import app
from marketplace.organisations import invitations

app.task(invitations.forget_ended, name="organisations.forget_invitations")
