"""`huamei serve`: speech over HTTP, WebSocket and Wyoming, and a page to try it on.

supervisor -> worker -> gate -> app (speech, websocket) or wyoming -> service -> scheduler.
Only `settings` can be imported without the `serve` extra.
"""
