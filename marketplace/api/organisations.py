"""Organisations, their people, and invitations to join."""

from typing import Any
from uuid import UUID

from django.urls import path, reverse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from marketplace import links
from marketplace.accounts.models import Scope
from marketplace.api import paging
from marketplace.api.requests import IDEMPOTENCY_KEY, once, user_of, valid
from marketplace.api.run_shapes import WalletSerializer
from marketplace.api.serializers import AmountSerializer, Shape
from marketplace.ledger.queries import balance
from marketplace.ledger.services import wallet_of
from marketplace.organisations import invitations, queries, services
from marketplace.organisations.models import Membership, Organisation
from marketplace.runs import shared_wallets


class NewOrganisationSerializer(Shape):
    name = serializers.CharField()


class MemberTermsSerializer(Shape):
    role = serializers.ChoiceField(Membership.Role.values)
    monthly_limit_micros = serializers.IntegerField(allow_null=True, help_text="null for no limit.")


class OrganisationSerializer(MemberTermsSerializer):
    """With your own terms in it."""

    id = serializers.UUIDField(source="organisation.pk")
    name = serializers.CharField(source="organisation.name")
    spent_micros = serializers.SerializerMethodField(help_text="By you, this month.")
    wallet = serializers.SerializerMethodField()

    def get_spent_micros(self, me: Membership) -> int:
        return shared_wallets.allowance(me).spent_micros

    @extend_schema_field(WalletSerializer)
    def get_wallet(self, me: Membership) -> object:
        return WalletSerializer(balance(wallet_of(me.organisation.party))).data


class MemberSerializer(Shape):
    id = serializers.IntegerField()
    email = serializers.CharField(source="user.email")
    role = serializers.CharField()


class MemberWithTermsSerializer(MemberSerializer):
    monthly_limit_micros = serializers.IntegerField(allow_null=True, required=False, help_text="Only owners see it.")


class InviteSerializer(MemberTermsSerializer):
    email = serializers.CharField(source="address")


class JoiningSerializer(InviteSerializer):
    id = serializers.UUIDField()
    organisation = serializers.CharField(source="organisation.name")
    expires_at = serializers.DateTimeField()


class _Managing(APIView):
    scope = Scope.MANAGE


class Organisations(_Managing):
    @paging.lists(OrganisationSerializer, "organisations")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.memberships_of(user_of(request)), OrganisationSerializer)

    @extend_schema(request=NewOrganisationSerializer, responses={201: OrganisationSerializer})
    def post(self, request: Request) -> Response:
        made = services.create(user=user_of(request), **valid(NewOrganisationSerializer, request.data))
        return Response(OrganisationSerializer(_me(request, made.pk)).data, 201)


class Credit(_Managing):
    @extend_schema(request=AmountSerializer, responses=OrganisationSerializer, parameters=[IDEMPOTENCY_KEY])
    def post(self, request: Request, organisation_id: UUID) -> Response:
        """Moves your own demo credit in. Real money comes by a top-up."""
        given: dict[str, Any] = {"organisation": _owned(request, organisation_id), "by": user_of(request)}
        given |= valid(AmountSerializer, request.data)
        once(request, lambda nonce: shared_wallets.contribute(nonce=nonce, **given))
        return Response(OrganisationSerializer(_me(request, organisation_id)).data)


class Leave(_Managing):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, organisation_id: UUID) -> Response:
        shared_wallets.remove_member(by=user_of(request), membership=_me(request, organisation_id))
        return Response(status=204)


class Members(APIView):
    @paging.lists(MemberWithTermsSerializer, "organisations_members")
    def get(self, request: Request, organisation_id: UUID) -> Response:
        me = _me(request, organisation_id)
        shape = MemberWithTermsSerializer if me.is_owner else MemberSerializer
        return paging.page(request, queries.members_of(me.organisation), shape, "pk")


class OneMember(_Managing):
    @extend_schema(request=MemberTermsSerializer, responses={204: None})
    def put(self, request: Request, organisation_id: UUID, membership_id: int) -> Response:
        them = queries.members_of(_owned(request, organisation_id)).get(pk=membership_id)
        services.set_terms(by=user_of(request), membership=them, **valid(MemberTermsSerializer, request.data))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, organisation_id: UUID, membership_id: int) -> Response:
        """Stops the runs of theirs that the organisation is paying for."""
        them = queries.members_of(_owned(request, organisation_id)).get(pk=membership_id)
        shared_wallets.remove_member(by=user_of(request), membership=them)
        return Response(status=204)


class Invited(_Managing):
    @paging.lists(JoiningSerializer, "organisations_invited")
    def get(self, request: Request, organisation_id: UUID) -> Response:
        sent = queries.invitations_from(_owned(request, organisation_id))
        return paging.page(request, sent, JoiningSerializer, "-created_at")

    @extend_schema(operation_id="organisations_invite", request=InviteSerializer, responses={201: JoiningSerializer})
    def post(self, request: Request, organisation_id: UUID) -> Response:
        organisation, given = _owned(request, organisation_id), valid(InviteSerializer, request.data)
        invitation = invitations.invite(by=user_of(request), organisation=organisation, **given)
        invitations.announce(invitation=invitation, link=links.absolute(request, reverse("organisations")))
        return Response(JoiningSerializer(invitation).data, 201)


class OneInvited(_Managing):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, organisation_id: UUID, invitation_id: UUID) -> Response:
        invitation = queries.invitations_from(_owned(request, organisation_id)).get(pk=invitation_id)
        invitations.withdraw(by=user_of(request), invitation=invitation)
        return Response(status=204)


class InvitationsToMe(APIView):
    @paging.lists(JoiningSerializer, "organisations_invitations")
    def get(self, request: Request) -> Response:
        return paging.page(request, queries.invitations_to(user_of(request)), JoiningSerializer, "-created_at")


class Join(_Managing):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, invitation_id: UUID) -> Response:
        user = user_of(request)
        invitations.accept(user=user, invitation=queries.invitations_to(user).get(pk=invitation_id))
        return Response(status=204)


class DeclineToJoin(_Managing):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, invitation_id: UUID) -> Response:
        user = user_of(request)
        invitations.decline(user=user, invitation=queries.invitations_to(user).get(pk=invitation_id))
        return Response(status=204)


def _me(request: Request, organisation_id: UUID) -> Membership:
    return queries.memberships_of(user_of(request)).get(organisation=organisation_id)


def _owned(request: Request, organisation_id: UUID) -> Organisation:
    return queries.owned_by(user_of(request)).get(pk=organisation_id)


_OF = "organisations/<uuid:organisation_id>"
routes = [
    path("organisations", Organisations.as_view()),
    path("organisations/invitations", InvitationsToMe.as_view()),
    path("organisations/invitations/<uuid:invitation_id>/accept", Join.as_view()),
    path("organisations/invitations/<uuid:invitation_id>/decline", DeclineToJoin.as_view()),
    path(f"{_OF}/credit", Credit.as_view()),
    path(f"{_OF}/leave", Leave.as_view()),
    path(f"{_OF}/members", Members.as_view()),
    path(f"{_OF}/members/<int:membership_id>", OneMember.as_view()),
    path(f"{_OF}/invitations", Invited.as_view()),
    path(f"{_OF}/invitations/<uuid:invitation_id>", OneInvited.as_view()),
]
