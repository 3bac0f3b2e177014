"""Installing a team, its saved settings, and updates."""

from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents_runtime.core.tools import Grants
from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api import serializers as shapes
from marketplace.api.requests import user_of, valid, with_organisation
from marketplace.installs import queries, services, updates
from marketplace.installs.models import Install
from marketplace.refusals import Conflict


class InstallSettingsSerializer(shapes.PricedSerializer):
    inputs = shapes.SavedInputsField(required=False)
    grants = shapes.GrantsSerializer(required=False)


class NewInstallSerializer(InstallSettingsSerializer):
    team = serializers.CharField()
    organisation = serializers.UUIDField(required=False, allow_null=True, help_text="One that you own.")


class AskedPermissionSerializer(shapes.Shape):
    permission = serializers.CharField(source="key", help_text="To repeat in `accept`.")
    is_needed = serializers.BooleanField()


class UpdateSerializer(shapes.Shape):
    version = serializers.IntegerField()
    notes = serializers.CharField()
    asks = AskedPermissionSerializer(many=True)
    lost_inputs = serializers.ListField(child=serializers.CharField())


class AcceptUpdateSerializer(shapes.Shape):
    version = serializers.IntegerField(help_text="The one that you have looked at.")
    accept = serializers.ListField(child=serializers.CharField(), default=list)


class InstallSerializer(shapes.Shape):
    id = serializers.UUIDField()
    team = serializers.CharField(source="listing.slug")
    title = serializers.CharField(source="listing.title")
    version = serializers.IntegerField(source="version.number")
    organisation = serializers.UUIDField(source="organisation.pk", allow_null=True)
    cap_micros = serializers.IntegerField()
    inputs = serializers.DictField(child=serializers.CharField())
    grants = shapes.GrantsSerializer()
    price = shapes.PriceSerializer(help_text="As agreed to.")
    is_repriced = serializers.BooleanField()
    available_update = serializers.SerializerMethodField()

    @extend_schema_field(UpdateSerializer(allow_null=True))
    def get_available_update(self, install: Install) -> dict[str, Any] | None:
        if not (version := queries.update_for(user_of(self.context["request"]), install)):
            return None
        changes = {"asks": updates.requests(install, version), "lost_inputs": updates.lost_inputs(install, version)}
        return dict(UpdateSerializer({"version": version.number, "notes": version.notes, **changes}).data)


class Installs(APIView):
    scope = Scope.RUN

    @paging.lists(InstallSerializer, "installs")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.used_by(user_of(request)), InstallSerializer, "-created_at")

    @extend_schema(request=NewInstallSerializer, responses={201: InstallSerializer})
    def post(self, request: Request) -> Response:
        """Pins the latest version."""
        user = user_of(request)
        given = with_organisation(valid(NewInstallSerializer, request.data), user)
        version = queries.on_offer(user=user, slug=given.pop("team"), organisation=given["organisation"])
        return _shown(request, services.install(user=user, version=version, **_settings(given)).pk, 201)


class OneInstall(APIView):
    scope = Scope.RUN

    @extend_schema(responses=InstallSerializer)
    def get(self, request: Request, install_id: UUID) -> Response:
        return _shown(request, install_id)

    @extend_schema(request=InstallSettingsSerializer, responses=InstallSerializer)
    def put(self, request: Request, install_id: UUID) -> Response:
        """Replaces its settings. Give `price` to agree to one that has changed."""
        install, given = _managed(request, install_id), valid(InstallSettingsSerializer, request.data)
        services.configure(user=user_of(request), install=install, **_settings(given))
        return _shown(request, install_id)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, install_id: UUID) -> Response:
        """Its triggers go with it. Its runs and memories stay."""
        services.uninstall(user=user_of(request), install=_managed(request, install_id))
        return Response(status=204)


class Update(APIView):
    scope = Scope.RUN

    @extend_schema(request=AcceptUpdateSerializer, responses=InstallSerializer)
    def post(self, request: Request, install_id: UUID) -> Response:
        user, install = user_of(request), _managed(request, install_id)
        given = valid(AcceptUpdateSerializer, request.data)
        version = queries.update_for(user, install) or install.version
        if given["version"] != version.number:
            raise Conflict(f"The version on offer is {version.number}. Look at it, and ask again.", field="version")
        services.update(user=user, install=install, version=version, accepted=given["accept"])
        return _shown(request, install_id)


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    return given | {"inputs": given.get("inputs", {}), "grants": Grants(**given.get("grants", {}))}


def _managed(request: Request, install_id: UUID) -> Install:
    return queries.managed_by(user_of(request)).get(pk=install_id)


def _shown(request: Request, install_id: UUID, status: int = 200) -> Response:
    install = queries.used_by(user_of(request)).get(pk=install_id)
    return Response(InstallSerializer(install, context={"request": request}).data, status)


routes = [
    path("installs", Installs.as_view()),
    path("installs/<uuid:install_id>", OneInstall.as_view()),
    path("installs/<uuid:install_id>/update", Update.as_view()),
]
