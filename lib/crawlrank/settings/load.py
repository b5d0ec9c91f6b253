"""Settings from a TOML file and from `key=value` assignments."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from crawlrank.errors import CrawlrankError
from crawlrank.lines import read_text
from crawlrank.settings import Settings
from crawlrank.settings.section import Section


def fields(model: type[Section] = Settings, prefix: str = "") -> dict[str, FieldInfo]:
    """Give every setting by its dotted key."""
    found: dict[str, FieldInfo] = {}
    for name, field in model.model_fields.items():
        if isinstance(field.default, Section):
            found |= fields(type(field.default), f"{prefix}{name}.")
        else:
            found[prefix + name] = field
    return found


def load_settings(
    config: str | None = None, assignments: Sequence[str] = (), former: Settings | None = None
) -> Settings:
    """Override the defaults with a TOML file or, without one, with former settings; and then with assignments."""
    values = dict(_flatten(_read_toml(config) if config else former.model_dump(mode="json") if former else {}))
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise CrawlrankError(f"--set {assignment} has no value: write it as --set key=value.")
        values[key] = _parse_value(text, _field(key))
    return settings_from(values)


def settings_from(values: Mapping[str, Any]) -> Settings:
    """Make settings from values by dotted key, refusing an unknown key or a bad value."""
    nested: dict[str, Any] = {}
    for key, value in values.items():
        *sections, name = key.split(".")
        section = nested
        for part in sections:
            section = section.setdefault(part, {})
        section[name] = [value] if _is_list(_field(key)) and isinstance(value, str) else value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        raise CrawlrankError(_explain(error)) from None


def _read_toml(config: str) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(read_text(config).splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise CrawlrankError(f"{config} is not valid TOML: {error}.") from None


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _field(key: str) -> FieldInfo:
    known = fields()
    if key not in known:
        same_name = [other for other in known if other.endswith("." + key.rpartition(".")[2])]
        nearest = difflib.get_close_matches(key, same_name or known, n=1, cutoff=0)[0]
        raise CrawlrankError(f"There is no setting {key}: did you mean {nearest}?")
    return known[key]


def _is_list(field: FieldInfo) -> bool:
    return get_origin(field.annotation) is tuple


def _parse_value(text: str, field: FieldInfo) -> Any:
    """Read a value as TOML, or as the bare text that a shell leaves of it."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if _is_list(field):
            bracketed = text.startswith("[") and text.endswith("]")
            # A URL may hold commas, so only brackets make a list of one.
            items = text[1:-1].split(",") if bracketed else [text] if "/" in text else text.split(",")
            return [item for item in items if item.strip()]
        return text or None


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    path = ".".join(map(str, first["loc"])) + "."
    key = next((key for key in fields() if path.startswith(key + ".")), path.rstrip("."))
    reason = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    choices = re.findall(r"'([^']*)'", str(first.get("ctx", {}).get("expected", "")))
    nearest = difflib.get_close_matches(str(first["input"]).lower(), choices, n=1)
    ending = f"; did you mean {nearest[0]}?" if nearest else "."
    return f"{key} cannot be {first['input']!r}: {reason.rstrip('.')}{ending}"
