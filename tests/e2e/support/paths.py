"""Where the builds and the optional real data are."""

from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
SANITIZED_BINARY = REPOSITORY / "build/sanitize/waypost"
RELEASE_BINARY = REPOSITORY / "build/release/waypost"
THREAD_BINARY = REPOSITORY / "build/thread/waypost"
SHARED = REPOSITORY.parent / "shared"
