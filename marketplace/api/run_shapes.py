"""What the API tells of a run: its state, questions, events, bill and wallet."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from marketplace.api.serializers import PriceSerializer, Shape, _as_checks
from marketplace.runs import bills, buying, deals, drafts, inbox, queries, wages
from marketplace.runs.models import Question, Run
from marketplace.runs.orders import order_of


class InboxQuestionSerializer(Shape):
    """All that an invited person learns of a run."""

    id = serializers.UUIDField()
    team = serializers.CharField(source="run.version.team.label")
    role = serializers.CharField(source="asked.role", help_text="Who asks.")
    seat = serializers.CharField(source="asked.seat", help_text="The role whose person is asked; empty for the buyer.")
    text = serializers.CharField(source="asked.text")
    kind = serializers.CharField(source="asked.kind")
    options = serializers.ListField(source="asked.options", child=serializers.CharField())
    draft = serializers.CharField(source="asked.draft")
    form = serializers.SerializerMethodField()
    max_size = serializers.IntegerField(source="asked.max_size", help_text="Characters, or the bytes of a file.")
    due_at = serializers.DateTimeField(allow_null=True, help_text="null while the team still has other work.")

    wage_micros = serializers.SerializerMethodField(help_text="What its person earns by answering.")

    def get_wage_micros(self, question: Question) -> int:
        return wages.take_home_micros(question)

    def get_form(self, question: Question) -> list[dict[str, Any]]:
        return [field.model_dump() for field in question.asked.fields]


class QuestionSerializer(InboxQuestionSerializer):
    step = serializers.CharField()


class StepSerializer(Shape):
    key = serializers.CharField(source="step")
    title = serializers.CharField()


class StepsSerializer(Shape):
    results = StepSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class UploadSerializer(Shape):
    id = serializers.UUIDField()
    files = serializers.DictField()
    note = serializers.CharField(help_text="What was left out.")


class PurchaseSerializer(Shape):
    price_micros = serializers.IntegerField(min_value=0, help_text="As the run's `offer` gives it.")


class OfferSerializer(Shape):
    file_count = serializers.IntegerField()
    size = serializers.IntegerField(help_text="Of those files, in bytes.")
    price_micros = serializers.IntegerField()
    why_not = serializers.CharField(help_text="Empty if it can be bought now.")


class RunSummarySerializer(Shape):
    id = serializers.UUIDField()
    team = serializers.CharField(source="version.listing.slug")
    team_version = serializers.IntegerField(source="version.number")
    goal = serializers.CharField()
    continues = serializers.UUIDField(source="continues_id", allow_null=True)
    parent = serializers.UUIDField(source="parent_id", allow_null=True)  # type: ignore[assignment]
    forked_at = serializers.SerializerMethodField()
    hired_by = serializers.UUIDField(source="hired_by_id", allow_null=True, help_text="It is paid from that run's cap.")
    created_at = serializers.DateTimeField()
    waiting_until = serializers.DateTimeField(allow_null=True)
    paused_until = serializers.DateTimeField(allow_null=True)
    status = serializers.CharField()
    stop_reason = serializers.SerializerMethodField()
    detail = serializers.CharField()
    verdict = serializers.CharField()
    cap_micros = serializers.IntegerField()
    spent_micros = serializers.IntegerField(help_text="On the work, whoever pays for it.")
    own_key = serializers.CharField(
        source="own_key_url", help_text="The provider that bills you for its calls, if any."
    )
    withheld = serializers.BooleanField(source="is_veiled", help_text="Its work is not shown until the fee is paid.")
    paid_micros = serializers.IntegerField(help_text="What you paid when it ended, with any fee.")
    price = serializers.SerializerMethodField(help_text="As fixed at launch.")

    @extend_schema_field(PriceSerializer)
    def get_price(self, run: Run) -> dict[str, Any]:
        return dict(PriceSerializer(deals.price_of(run)).data)

    def get_stop_reason(self, run: Run) -> str | None:
        return run.stop_reason or None

    def get_forked_at(self, run: Run) -> str | None:
        return run.forked_at or None


class DraftSerializer(RunSummarySerializer):
    checks = serializers.SerializerMethodField()

    @_as_checks
    def get_checks(self, run: Run) -> dict[str, Any]:
        return {"rows": [row.model_dump() for row in drafts.proposed_rows(run)]}


class RunSerializer(RunSummarySerializer):
    outputs = serializers.SerializerMethodField()
    files = serializers.SerializerMethodField()
    inputs = serializers.SerializerMethodField()
    question = serializers.SerializerMethodField(help_text="The first that waits for you.")
    questions = serializers.SerializerMethodField(help_text="All that are open, whoever they are for.")
    hired_micros = serializers.IntegerField(help_text="The part of `spent_micros` that paid teams and people.")
    hires = serializers.SerializerMethodField(help_text="The runs that it hired, and those that they did.")

    @extend_schema_field(RunSummarySerializer(many=True))
    def get_hires(self, run: Run) -> list[dict[str, Any]]:
        return [dict(RunSummarySerializer(hired).data) for hired in queries.hired_under(run)]

    offer = serializers.SerializerMethodField(help_text="What is withheld, and its price.")

    @extend_schema_field(OfferSerializer(allow_null=True))
    def get_offer(self, run: Run) -> dict[str, Any] | None:
        offer = buying.offer(run)
        return dict(OfferSerializer(offer).data) if offer else None

    def get_inputs(self, run: Run) -> dict[str, str]:
        return {} if run.has_veiled_employer else order_of(run).inputs

    @extend_schema_field(QuestionSerializer(allow_null=True))
    def get_question(self, run: Run) -> dict[str, Any] | None:
        question = inbox.waiting_for(run.owner).filter(run=run).first()
        return dict(QuestionSerializer(question).data) if question else None

    @extend_schema_field(QuestionSerializer(many=True))
    def get_questions(self, run: Run) -> list[dict[str, Any]]:
        return [dict(QuestionSerializer(question).data) for question in inbox.open_in(run)]

    def get_outputs(self, run: Run) -> dict[str, Any]:
        return queries.outputs(run)

    def get_files(self, run: Run) -> dict[str, Any]:
        return {path: file.model_dump() for path, file in queries.files(run).items()}


class AfterSerializer(Shape):
    after = serializers.IntegerField(min_value=0, max_value=queries.MAX_SEQ, default=0)


class EventsSerializer(Shape):
    results = serializers.ListField(child=serializers.DictField())
    next = serializers.URLField(allow_null=True)


class CallSerializer(Shape):
    title = serializers.CharField()
    role = serializers.CharField()
    model = serializers.CharField()
    outcome = serializers.CharField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    estimated = serializers.BooleanField()
    on_own_key = serializers.BooleanField(help_text="If so, `charged_micros` only counts towards the cap.")
    reserved_micros = serializers.IntegerField()
    charged_micros = serializers.IntegerField()


class ReviewSerializer(Shape):
    title = serializers.CharField()
    round = serializers.IntegerField()
    reviewer = serializers.CharField()
    verdict = serializers.CharField()
    reasons = serializers.ListField(child=serializers.CharField())


class BillSerializer(Shape):
    work_micros = serializers.IntegerField(help_text="What you paid for calls.")
    fee_micros = serializers.IntegerField()
    covered_micros = serializers.IntegerField(help_text="What the creator's guarantee paid.")
    hired_micros = serializers.IntegerField(help_text="What you paid hired teams and people.")
    own_key_micros = serializers.IntegerField(help_text="Calls on your own key, which your provider bills.")
    paid_micros = serializers.IntegerField()
    no_fee_because = serializers.CharField(allow_null=True)


class ReceiptSerializer(Shape):
    cap_micros = serializers.IntegerField()
    spent_micros = serializers.IntegerField()
    hired_micros = serializers.IntegerField(help_text="The part of `spent_micros` that paid teams and people.")
    hires = RunSummarySerializer(many=True)
    calls = CallSerializer(many=True)
    reviews = ReviewSerializer(many=True)
    bill = serializers.SerializerMethodField(help_text="null until the run has ended.")

    @extend_schema_field(BillSerializer(allow_null=True))
    def get_bill(self, run: Run) -> dict[str, Any] | None:
        if not run.ended_at:
            return None
        more = {"paid_micros": run.paid_micros, "no_fee_because": bills.why_no_fee(run) or None}
        return dict(BillSerializer(vars(bills.as_settled(run)) | more).data)


class ProviderSerializer(Shape):
    url = serializers.CharField(help_text="To give as `own_key`.")
    models = serializers.ListField(child=serializers.CharField())
    has_key = serializers.BooleanField()


class ProvidersSerializer(Shape):
    results = ProviderSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class WalletSerializer(Shape):
    available_micros = serializers.IntegerField()
    held_micros = serializers.IntegerField()
