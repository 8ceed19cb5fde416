"""The web workbench. Workers import this package too, so it loads the routes only when asked."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI


def install(app: "FastAPI") -> None:
    from ordcorpus.service.pages import analysis_routes, check_routes, manual, routes

    # The last of these takes every address in a corpus that the others leave.
    for module in (routes, manual, check_routes, analysis_routes):
        app.include_router(module.router)
