"""Every list is `{results, next}`, and is paged by a cursor."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import DataError
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

from marketplace.refusals import Refusal

Item = TypeVar("Item")
Method = TypeVar("Method", bound=Callable[..., Any])

CURSOR = OpenApiParameter("cursor", str, description="From the `next` of the page before.")
_FOREIGN_CURSOR = "That cursor is not one of ours. Follow `next` as it is given."
_lists: dict[type, type[serializers.Serializer[Any]]] = {}


class OldestFirst(CursorPagination):
    page_size = 50
    ordering = "id"

    def paginate_queryset(self, *arguments: Any, **keywords: Any) -> list[Any] | None:
        try:
            return super().paginate_queryset(*arguments, **keywords)
        except (ValueError, OverflowError, ValidationError, NotFound, DataError) as error:
            raise Refusal(_FOREIGN_CURSOR, field="cursor") from error


class NewestFirst(OldestFirst):
    ordering = "-created_at"


class BestFirst(CursorPagination):
    """For a list that is already in its order."""

    page_size: int = 50
    offset_cutoff = 1_000_000

    def page_of(self, items: list[Item], request: Request) -> list[Item]:
        try:
            cursor = self.decode_cursor(request)
            if cursor and cursor.position is not None:
                raise NotFound
        except (ValueError, NotFound) as error:
            raise Refusal(_FOREIGN_CURSOR, field="cursor") from error
        self.base_url = request.build_absolute_uri()
        self._start, self._total = cursor.offset if cursor else 0, len(items)
        return items[self._start : self._start + self.page_size]

    def get_next_link(self) -> str | None:
        return self._link(self._start + self.page_size) if self._start + self.page_size < self._total else None

    def get_previous_link(self) -> str | None:
        return self._link(max(self._start - self.page_size, 0)) if self._start else None

    def _link(self, offset: int) -> str:
        return self.encode_cursor(Cursor(offset=offset, reverse=False, position=None))


def page(
    request: Request, rows: QuerySet[Any] | Sequence[Any], shape: type[serializers.Serializer[Any]], by: str = "-pk"
) -> Response:
    """A query is put in order `by` one field. Any other sequence keeps the order that it has."""
    pages: CursorPagination
    if isinstance(rows, QuerySet):
        pages = OldestFirst()
        pages.ordering = by
        found = pages.paginate_queryset(rows, request)
    else:
        found = (pages := BestFirst()).page_of(list(rows), request)
    return pages.get_paginated_response(shape(found, many=True, context={"request": request}).data)


def list_of(shape: type[serializers.Serializer[Any]]) -> type[serializers.Serializer[Any]]:
    if shape not in _lists:
        fields = {"results": shape(many=True), "next": serializers.URLField(allow_null=True)}
        name = f"{shape.__name__.removesuffix('Serializer')}ListSerializer"
        _lists[shape] = type(name, (serializers.Serializer,), fields)
    return _lists[shape]


def lists(shape: type[serializers.Serializer[Any]], name: str, *parameters: Any) -> Callable[[Method], Method]:
    """Describes a method that answers with `page`."""
    return extend_schema(operation_id=f"{name}_list", responses=list_of(shape), parameters=[CURSOR, *parameters])
