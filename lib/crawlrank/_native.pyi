"""The native core, built from lib/native. Its calls take and give Arrow data, and release the GIL."""

__version__: str

MAX_URL_LENGTH: int

def resolve_url(href: str, base: str | None) -> tuple[str, int, str] | None: ...
def normal_form(url: str) -> str | None: ...
