"""Routes that answer as other converters do, so that their callers change only a URL."""

from starlette.routing import Route

from doclane.platform.dropin.conversions import Conversions
from doclane.platform.dropin.deferred import DeferredTasks
from doclane.platform.dropin.docling import DoclingRoutes
from doclane.platform.dropin.mineru import MinerURoutes
from doclane.platform.dropin.openwebui import OpenWebUiRoute
from doclane.platform.dropin.tika import TikaRoutes
from doclane.platform.dropin.unstructured import UnstructuredRoutes


def dropin_routes(conversions: Conversions, deferred: DeferredTasks) -> list[Route]:
    return [
        *DoclingRoutes(conversions, deferred).routes(),
        *MinerURoutes(conversions, deferred).routes(),
        *OpenWebUiRoute(conversions).routes(),
        *TikaRoutes(conversions).routes(),
        *UnstructuredRoutes(conversions).routes(),
    ]
