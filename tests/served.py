"""Clients of the service."""

import asyncio
import inspect
from contextlib import asynccontextmanager

import httpx
import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client
from pydantic_core import to_jsonable_python

import graphmem


def client(url, secret=None, **view):
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    # There is no TLS to verify, and loading the certificates takes longer than most tests.
    return httpx.Client(base_url=url, headers=headers, params=view, trust_env=False, verify=False, timeout=300)


class Remote:
    """Has the methods of `Memory`, each as a request. Results are JSON, and errors are raised."""

    def __init__(self, client, user_id):
        self.client, self.user_id = client, user_id

    def __getattr__(self, name):
        def call(*arguments, **options):
            given = inspect.signature(getattr(graphmem.Memory, name)).bind(None, *arguments, **options).arguments
            del given["self"]
            response = self.client.post(f"/v1/{name}", json=to_jsonable_python(given))
            if response.is_error:
                raise getattr(graphmem, response.json()["type"])(response.json()["error"])
            return response.json()

        return call


@asynccontextmanager
async def mcp_client(url, secret, query="", **options):
    headers = {"Authorization": f"Bearer {secret}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=300) as http,
        mcp.Client(streamable_http_client(f"{url}/mcp{query}", http_client=http), **options) as connected,
    ):
        yield connected


def over_mcp(url, secret, calls, query=""):
    """Whether each of these calls of a tool failed, and its text."""

    async def run():
        async with mcp_client(url, secret, query) as connected:
            results = [await connected.call_tool(*call) for call in calls]
        return [(result.is_error, result.content[0].text) for result in results]

    return asyncio.run(run())
