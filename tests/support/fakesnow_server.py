"""Serves fakesnow on a listening socket that it inherits. Runs in fakesnow's own environment, by path.

Usage: python -I fakesnow_server.py DESCRIPTOR
"""

import json
import socket
import sys

import uvicorn
from fakesnow.server import app, login_request
from starlette.responses import JSONResponse
from starlette.routing import Route


async def log_in(request):
    """The connector refuses a login reply without a master token and a session id, which fakesnow leaves out."""
    reply = json.loads((await login_request(request)).body)
    reply["data"] |= {"masterToken": reply["data"]["token"], "sessionId": 1}
    return JSONResponse(reply)


if __name__ == "__main__":
    app.router.routes.insert(0, Route("/session/v1/login-request", log_in, methods=["POST"]))
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([socket.socket(fileno=int(sys.argv[1]))])
