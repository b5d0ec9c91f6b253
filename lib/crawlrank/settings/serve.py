"""Settings of `serve`."""

from pydantic import Field, field_validator

from crawlrank.settings.section import Section


class ServeSettings(Section):
    """The `[serve]` section."""

    replay_url: str | None = None
    """Where a replay tool shows a capture, such as http://localhost:8080/my-crawl/{timestamp}/{url}."""
    templates: str | None = None
    """A folder whose files replace the service's templates and style sheet of the same names."""
    shard_timeout: float = Field(default=3, gt=0, le=600)
    """How many seconds a front end waits for a shard server's answer to a search."""

    @field_validator("replay_url")
    @classmethod
    def _is_address_template(cls, template: str | None) -> str | None:
        if template is not None:
            rest = template.replace("{url}", "").replace("{timestamp}", "")
            if not template.lower().startswith(("http://", "https://")) or "{url}" not in template or "{" in rest:
                raise ValueError("it should be an http or https address with {url} and, if wanted, {timestamp} in it")
        return template
