"""As much of an editor as it takes to talk to a language server."""

import json
import subprocess
from pathlib import Path
from typing import Any

CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
    }
}


class Client:
    def __init__(self, command: list[Any], folder: Path, environment: dict[str, str] | None = None) -> None:
        self.server = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.server.stdin and self.server.stdout
        self.requests, self.replies = self.server.stdin, self.server.stdout
        self.count = 0
        self.request("initialize", rootUri=folder.as_uri(), capabilities=CAPABILITIES)
        self.send(method="initialized", params={})

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self) -> Any:
        header = self.replies.readline()
        if not header:
            raise EOFError("the server has gone")
        self.replies.readline()
        return json.loads(self.replies.read(int(header.split(b":")[1])))

    def request(self, method: str, **parameters: Any) -> Any:
        self.count += 1
        self.send(id=self.count, method=method, params=parameters)
        while (reply := self.receive()).get("id") != self.count or "method" in reply:
            pass
        return reply["result"]

    def open(self, path: Path, text: str) -> Any:
        """Returns the diagnostics, as `change` does."""
        self.count += 1
        document = {"uri": path.as_uri(), "languageId": "cpp", "version": self.count, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})
        return self.diagnostics()

    def change(self, path: Path, text: str) -> Any:
        self.count += 1
        document = {"uri": path.as_uri(), "version": self.count}
        self.send(
            method="textDocument/didChange", params={"textDocument": document, "contentChanges": [{"text": text}]}
        )
        return self.diagnostics()

    def diagnostics(self) -> Any:
        while True:
            message = self.receive()
            is_diagnostics = message.get("method") == "textDocument/publishDiagnostics"
            if is_diagnostics and message["params"].get("version") == self.count:
                return message["params"]["diagnostics"]

    def close(self) -> int:
        """Leaves the server's input open until it has gone, as editors do."""
        self.request("shutdown")
        self.send(method="exit")
        status = self.server.wait(30)
        self.requests.close()
        self.replies.close()
        return status
