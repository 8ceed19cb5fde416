"""Schemathesis makes requests from the API's own description, fit ones and unfit ones."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from ordcorpus.service.api.calls import served_analyses
from tests.support.serving import service  # noqa: F401

pytestmark = pytest.mark.slow

_CHECKS = [
    schemathesis.checks.not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


def test_no_request_gives_a_server_error_or_an_undescribed_answer(service):  # noqa: F811
    client = service.client()
    described = client.get("/api/openapi.json").json()
    assert {f"/api/{{corpus}}/{name}" for name in served_analyses()} < described["paths"].keys()
    schema = schemathesis.openapi.from_dict(described)
    schema.validate()
    headers, statuses = {"Authorization": client.headers["Authorization"]}, set()
    for operation in (found.ok() for found in schema.get_all_operations()):

        @seed(1)
        @settings(
            max_examples=4,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy())
        def ask(case):
            answer = case.call(base_url=service.url, headers=headers, timeout=300)
            case.validate_response(answer, checks=_CHECKS)
            statuses.add(answer.status_code)

        ask()
    assert {200, 400} <= statuses
