"""Every failure as a client is told it, in the shape of OpenAI's errors."""

import logging
import math
import traceback
from typing import Any

from pydantic import ValidationError
from starlette.responses import JSONResponse

from huamei.errors import HuameiError, OptionError, TextError

_FIELDS = {"lang": "language", "rate": "sample_rate", "speaker": "voice"}  # the engine's, and ours
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Refusal(Exception):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        param: str | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.param, self.retry_after = status, code, param, retry_after

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        """What to tell the client. A fault of ours is also logged."""
        match error:
            case Refusal():
                return error
            case ValidationError():
                first = error.errors(include_input=False)[0]
                param = str(first["loc"][0]) if first["loc"] else None
                message = f"{param or 'the request'}: {first['msg']}"
                return cls(400, "invalid_value" if param else "invalid_json", message, param)
            case OptionError():
                param = _FIELDS.get(error.option or "", error.option)
                return cls(400, "invalid_value", str(error), param)
            case TextError():
                return cls(400, "invalid_text", str(error), "input")
            case HuameiError():
                return cls(400, "unsupported", str(error))
        # An exception's message may quote the user's text, so only its place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger("huamei").error("%s in a request, at\n%s", type(error).__name__, place)
        return cls(500, "internal_error", "the server failed; its log says where")

    def as_json(self) -> dict[str, Any]:
        usual = "server_error" if self.status >= 500 else "invalid_request_error"
        kind = _TYPES.get(self.status, usual)
        return {
            "error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}
        }

    def response(self) -> JSONResponse:
        headers = {"WWW-Authenticate": "Bearer"} if self.status == 401 else {}
        if self.retry_after is not None:
            headers["Retry-After"] = str(math.ceil(self.retry_after))
        return JSONResponse(self.as_json(), self.status, headers)
