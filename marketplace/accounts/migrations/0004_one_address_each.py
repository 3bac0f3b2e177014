"""allauth's own page kept an unconfirmed new address beside the account's, or left the account with none."""

from django.db import migrations

ADOPT = """
UPDATE accounts_user person SET email = address.email FROM account_emailaddress address
WHERE person.email = '' AND address.user_id = person.id
    AND NOT EXISTS (SELECT FROM accounts_user other WHERE lower(other.email) = lower(address.email))
"""
DROP_THE_REST = """
DELETE FROM account_emailaddress address USING accounts_user person
WHERE address.user_id = person.id AND person.email <> '' AND lower(address.email) <> lower(person.email)
"""


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_named_tokens"), ("account", "0009_emailaddress_unique_primary_email")]
    operations = [migrations.RunSQL([ADOPT, DROP_THE_REST], migrations.RunSQL.noop)]
