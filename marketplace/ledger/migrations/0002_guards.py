"""The database itself keeps the ledger append-only, its balances true, and demo money apart from real."""

from django.db import migrations

GUARDS = """
CREATE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = format('%s on %s: the ledger is append-only', TG_OP, TG_TABLE_NAME);
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_transfer EXECUTE FUNCTION ledger_refuse();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_wallet EXECUTE FUNCTION ledger_refuse();
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON ledger_account EXECUTE FUNCTION ledger_refuse();
CREATE TRIGGER moved_only_by_transfers BEFORE UPDATE ON ledger_account
    WHEN (pg_trigger_depth() = 0) EXECUTE FUNCTION ledger_refuse();
CREATE TRIGGER opened_empty BEFORE INSERT ON ledger_account
    FOR EACH ROW WHEN (NEW.balance_micros <> 0) EXECUTE FUNCTION ledger_refuse();

CREATE FUNCTION ledger_post() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    currencies text[];
    source_left bigint;
BEGIN
    SELECT array_agg(DISTINCT wallet.currency) INTO currencies
    FROM ledger_account account JOIN ledger_wallet wallet ON wallet.id = account.wallet_id
    WHERE account.id IN (NEW.source_id, NEW.destination_id);
    IF cardinality(currencies) <> 1 OR (NEW.kind = 'demo_grant' AND currencies[1] <> 'demo') THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'demo and real money never mix';
    END IF;

    -- Always in the same order, so that two transfers cannot deadlock.
    PERFORM FROM ledger_account WHERE id IN (NEW.source_id, NEW.destination_id) ORDER BY id FOR NO KEY UPDATE;
    UPDATE ledger_account SET balance_micros = balance_micros + NEW.amount_micros WHERE id = NEW.destination_id;
    UPDATE ledger_account SET balance_micros = balance_micros - NEW.amount_micros WHERE id = NEW.source_id
    RETURNING balance_micros INTO source_left;

    -- Other kinds may leave a debt, as a refund of spent money would.
    IF NEW.kind = 'hold' AND source_left < 0 THEN
        RAISE integrity_constraint_violation USING MESSAGE = 'a hold cannot overdraw a wallet';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER post AFTER INSERT ON ledger_transfer FOR EACH ROW EXECUTE FUNCTION ledger_post();
"""


class Migration(migrations.Migration):
    dependencies = [("ledger", "0001_initial")]
    operations = [migrations.RunSQL([GUARDS], "DROP FUNCTION ledger_post, ledger_refuse CASCADE")]
