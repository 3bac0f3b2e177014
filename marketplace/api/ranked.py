"""Pages through a ranked list, in the shape of the other lists."""

from typing import TypeVar

from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request

from marketplace.refusals import Refusal

Item = TypeVar("Item")


class BestFirst(CursorPagination):
    page_size: int = 50
    offset_cutoff = 1_000_000

    def page_of(self, items: list[Item], request: Request) -> list[Item]:
        try:
            cursor = self.decode_cursor(request)
            if cursor and cursor.position is not None:
                raise NotFound
        except (ValueError, NotFound) as error:
            raise Refusal("That cursor is not one of ours. Follow `next` as it is given.", field="cursor") from error
        self.base_url = request.build_absolute_uri()
        self._start, self._total = cursor.offset if cursor else 0, len(items)
        return items[self._start : self._start + self.page_size]

    def get_next_link(self) -> str | None:
        return self._link(self._start + self.page_size) if self._start + self.page_size < self._total else None

    def get_previous_link(self) -> str | None:
        return self._link(max(self._start - self.page_size, 0)) if self._start else None

    def _link(self, offset: int) -> str:
        return self.encode_cursor(Cursor(offset=offset, reverse=False, position=None))
