"""These tests need a service of their own at $WARPLINE_PORT, since they count its jobs."""

import os

os.environ["WARPLINE_URL"] = f"http://127.0.0.1:{os.environ.get('WARPLINE_PORT', 8080)}"
os.environ["SCIPY_ARRAY_API"] = "1"
