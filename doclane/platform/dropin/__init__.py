"""Routes that answer as other converters do, so that their callers change only a URL."""

from starlette.routing import Route

from doclane.platform.dropin.conversions import Conversions
from doclane.platform.dropin.openwebui import OpenWebUiRoute
from doclane.platform.dropin.tika import TikaRoutes
from doclane.platform.dropin.unstructured import UnstructuredRoutes


def dropin_routes(conversions: Conversions) -> list[Route]:
    return [
        *OpenWebUiRoute(conversions).routes(),
        *TikaRoutes(conversions).routes(),
        *UnstructuredRoutes(conversions).routes(),
    ]
