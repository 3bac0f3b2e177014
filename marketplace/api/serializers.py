"""The shapes of teams, and of what is asked for. The rules are in the services."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from agents_runtime.engine.checks import checks_from
from agents_runtime.verify.acceptance import Acceptance
from marketplace import refusals
from marketplace.catalog import permissions
from marketplace.catalog.models import Pricing, Version
from marketplace.pricing.prices import Price

Shape = serializers.Serializer[Any]
_as_checks = extend_schema_field(Acceptance)  # type: ignore[arg-type]  # it does take a pydantic model


class PriceSerializer(Shape):
    pricing = serializers.ChoiceField(Pricing.values)
    price_micros = serializers.IntegerField(min_value=0, default=0)
    cover_micros = serializers.IntegerField(min_value=0, default=0, help_text="What a guaranteed run may spend.")


class SeenPriceSerializer(PriceSerializer):
    def to_internal_value(self, data: Any) -> Any:
        return as_price(super().to_internal_value(data))


def as_price(given: dict[str, Any]) -> Price:
    return Price(Pricing(given["pricing"]), given["price_micros"], given["cover_micros"])


class TeamSerializer(Shape):
    slug = serializers.CharField()
    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()
    visibility = serializers.CharField()
    price = PriceSerializer(source="*")


class SaveTeamSerializer(Shape):
    template = serializers.CharField(trim_whitespace=False)
    notes = serializers.CharField(allow_blank=True, default="", help_text="What changed.")
    organisation = serializers.UUIDField(required=False, allow_null=True, help_text="Its members share the team.")


class SavedTeamSerializer(Shape):
    slug = serializers.CharField(source="listing.slug")
    version = serializers.IntegerField(source="number")


class InputSerializer(Shape):
    type = serializers.CharField(help_text="choice, text, number, integer, boolean or file.")
    title = serializers.CharField(allow_null=True)
    description = serializers.CharField()
    default = serializers.CharField(allow_null=True, help_text="null for one that is required.")
    choices = serializers.DictField(child=serializers.CharField(), help_text="Each with what it means.")
    min = serializers.FloatField(allow_null=True)
    max = serializers.FloatField(allow_null=True)
    max_length = serializers.IntegerField(help_text="For text.")
    extensions = serializers.ListField(child=serializers.CharField(), help_text="For a file; none means any.")
    max_mib = serializers.IntegerField(help_text="For a file.")


_UPLOADED = {"type": "object", "required": ["upload"], "properties": {"upload": {"type": "string", "format": "uuid"}}}


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "number"}, {"type": "boolean"}, _UPLOADED]})
class InputValueField(serializers.Field[str | UUID, Any, Any, Any]):
    """Text, or for a file the id of its upload."""

    def to_internal_value(self, data: Any) -> str | UUID:
        if isinstance(data, dict) and data.keys() == {"upload"}:
            return UUID(str(serializers.UUIDField().run_validation(data["upload"])))
        text = str(data).lower() if isinstance(data, bool) else data
        return str(serializers.CharField(allow_blank=True).run_validation(text))

    def to_representation(self, value: str | UUID) -> str:
        return str(value)


class SavedInputsField(serializers.DictField):
    """Values that are kept for later, so none is a file."""

    child = InputValueField()

    def to_internal_value(self, data: Any) -> dict[Any, Any]:
        values = super().to_internal_value(data)
        if any(isinstance(value, UUID) for value in values.values()):
            raise serializers.ValidationError("A file can only be given at launch.")
        return values


class PermissionSerializer(Shape):
    kind = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    tool = serializers.CharField(help_text="To grant it, name this in `grants.tools`.")
    host = serializers.CharField(help_text="To grant it, name this in `grants.hosts`.")


class TeamVersionSerializer(SavedTeamSerializer):
    title = serializers.CharField(source="listing.title")
    summary = serializers.CharField(source="listing.summary")
    inputs = serializers.DictField(source="team.inputs", child=InputSerializer())
    price = PriceSerializer(source="listing")
    royalty_bps = serializers.IntegerField(source="listing.royalty_asked_bps", help_text="What a new fork would owe.")
    readme = serializers.CharField(source="team.readme")
    category = serializers.CharField(source="team.category")
    rating = serializers.FloatField(source="listing.rating", allow_null=True)
    typical_cost_micros = serializers.IntegerField(source="listing.typical_cost_micros", allow_null=True)
    permissions = serializers.SerializerMethodField()

    @extend_schema_field(PermissionSerializer(many=True))
    def get_permissions(self, version: Version) -> object:
        return PermissionSerializer(permissions.asked_by(version.team), many=True).data


@_as_checks
class ChecksField(serializers.Field[Acceptance, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Acceptance:
        with refusals.about("checks"):
            return checks_from(data)


class AmountSerializer(Shape):
    amount_micros = serializers.IntegerField()


class CapSerializer(Shape):
    cap_micros = serializers.IntegerField(min_value=1, help_text="The most that you pay, with any fee.")


class PricedSerializer(CapSerializer):
    price = SeenPriceSerializer(required=False, help_text="The price that you expect. Any other is refused.")


class GoalSerializer(CapSerializer):
    goal = serializers.CharField(allow_blank=True)


class GrantsSerializer(Shape):
    tools = serializers.ListField(child=serializers.CharField(), required=False)
    hosts = serializers.ListField(child=serializers.CharField(), required=False)
    unasked = serializers.ListField(child=serializers.CharField(), required=False, help_text="They act unapproved.")


class ChangeSerializer(GoalSerializer, PricedSerializer):
    inputs = serializers.DictField(child=InputValueField(), required=False)
    checks = ChecksField(required=False, help_text="Hidden from the team.")
    ask = serializers.BooleanField(source="attended", default=False, help_text="The team may wait for your answers.")
    people = serializers.DictField(
        child=serializers.CharField(),
        required=False,
        help_text="Role to `buyer`, or to the address of someone to invite.",
    )
    grants = GrantsSerializer(required=False)
    keep_old_tests = serializers.BooleanField(default=True, help_text="The old tests and checks must still pass.")


class LaunchSerializer(ChangeSerializer):
    team = serializers.CharField()
    organisation = serializers.UUIDField(required=False, allow_null=True, help_text="Its wallet pays.")
    upload = serializers.UUIDField(required=False, allow_null=True, help_text="The files to start from.")
    own_key = serializers.CharField(required=False, allow_blank=True, help_text="A provider that you have a key for.")


class ForkSerializer(PricedSerializer):
    step = serializers.CharField()
    correction = serializers.CharField(allow_blank=True)


class ReplySerializer(Shape):
    text = serializers.CharField(
        allow_blank=True, allow_null=True, required=False, trim_whitespace=False, help_text="null lets the team decide."
    )
    comment = serializers.CharField(allow_blank=True, required=False, help_text="For an approval.")
    values = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="For a form, in place of `text`."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("text" in attrs) == ("values" in attrs):
            raise serializers.ValidationError({"text": ["Give this, or `values` for a form, but not both."]})
        return attrs


class AnswerSerializer(ReplySerializer):
    step = serializers.CharField()
