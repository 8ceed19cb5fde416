"""The web workbench. Workers import this package too, so it loads the routes only when asked."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI


def install(app: "FastAPI") -> None:
    from ordcorpus.service.pages import (
        adding_routes,
        analysis_routes,
        check_routes,
        coding_routes,
        document_routes,
        manual,
        people_routes,
        routes,
    )

    # The last of these takes every address in a corpus that the others leave.
    for module in (
        *(routes, manual, check_routes, document_routes, adding_routes, people_routes),
        *(coding_routes, analysis_routes),
    ):
        app.include_router(module.router)
