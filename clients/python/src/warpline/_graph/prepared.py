"""Pipelines that jobs call by name."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from warpline._service.bodies import json_body
from warpline._service.client import read_json
from warpline._service.current import current_client
from warpline.errors import ServiceError

from .documents import located
from .origin import Origin

T = TypeVar("T")


class Prepared:
    """A pipeline that the service holds in a cache, so that a job only has to name it."""

    def __init__(self, document: bytes, origins: Mapping[str, Origin], outputs: list[str]) -> None:
        self.origins = origins
        self.outputs = outputs
        self._document = document
        self._name = ""

    def name(self) -> str:
        if not self._name:
            self.prepare()
        return self._name

    def call(self, send: Callable[[], T]) -> T:
        """Sends a request that names it, and again if the service has forgotten it."""
        try:
            return send()
        except ServiceError as error:
            if error.missing != self._name:
                raise
        self.prepare()
        return send()

    def prepare(self) -> None:
        try:
            self._name = current_client().request("POST", "/v1/prepared", json_body(self._document), read_json)["op"]
        except ServiceError as error:
            raise located(error, self.origins) from None
