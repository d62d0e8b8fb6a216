"""Holds requests and replies against api/openapi.yaml."""

import json
import re
from functools import reduce

import yaml
from openapi_schema_validator import OAS30Validator

from support.client import Client
from support.paths import REPOSITORY

METHODS = ("get", "put", "patch", "post", "delete")


class CheckedClient(Client):
    """Fails on whatever the description does not allow, and notes the operations that succeeded."""

    def __init__(self, origin):
        super().__init__(origin)
        self._description = yaml.safe_load((REPOSITORY / "api/openapi.yaml").read_text())
        self._paths = self._description["paths"]
        self.operations = {(m, p) for p, item in self._paths.items() for m in METHODS if m in item}
        self.succeeded = set()

    def _resolved(self, node):
        if "$ref" not in node:
            return node
        return reduce(dict.get, node["$ref"].split("/")[1:], self._description)

    def _template(self, method, path):
        for known, template in sorted(self.operations):
            pattern = "[^/]+".join(map(re.escape, re.split(r"\{\w+\}", template)))
            if known == method and re.fullmatch(pattern, path):
                return template
        raise AssertionError(f"{method} {path} is not described")

    def _check_body(self, response, reply):
        if "content" not in response:
            return
        media_type = reply.headers.get_content_type()
        contents = {name.split(";")[0]: entry for name, entry in response["content"].items()}
        assert media_type in contents, f"{media_type} is not among {list(contents)}"
        if media_type.endswith("json"):
            schema = contents[media_type].get("schema", {})
            rooted = {"allOf": [schema], "components": self._description["components"]}
            OAS30Validator(rooted).validate(json.loads(reply.body))

    def request(self, method, path, body=None, headers=None, **parameters):
        reply = super().request(method, path, body, headers, **parameters)
        method = method.lower()
        template = self._template(method, path.partition("?")[0])
        item = self._paths[template]
        responses = {str(code): entry for code, entry in item[method]["responses"].items()}
        response = responses.get(str(reply.status))
        if reply.status < 400:
            listed = item.get("parameters", []) + item[method].get("parameters", [])
            unlisted = parameters.keys() - {self._resolved(entry)["name"] for entry in listed}
            assert not unlisted, f"{method} {template} does not describe {unlisted}"
            self.succeeded.add((method, template))
        else:
            response = response or responses.get("default")
        assert response, f"{method} {template} does not describe a {reply.status}"
        self._check_body(self._resolved(response), reply)
        return reply
