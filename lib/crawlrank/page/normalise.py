"""The rule that says when two URLs are one page.

Page ids are hashes of its result, so any change here is a change of the corpus format. For the same reason it
never consults the public suffix list, which changes every week.
"""

import re

_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})?")
# Decoding one of these would change how a server cuts the URL into parts.
_PATH_DELIMITERS = "%/\\?#;"
_QUERY_DELIMITERS = "%&=+#;"

_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)(?=/)", re.IGNORECASE)
_IGNORED_PARAMETER = re.compile(
    r"""
    (?: utm_\w+ | mtm_\w+ | pk_campaign | pk_kwd | _ga | _gl | _hsenc | _hsmi | mc_cid | mc_eid | mkt_tok
      | gclid | gclsrc | gad_source | gbraid | wbraid | dclid | srsltid
      | fbclid | igshid | msclkid | ttclid | twclid | yclid
      | jsessionid | phpsessid | aspsessionid[a-z]{8} | oscsid | zenid | cftoken
    ) (?:=[^;]*)?
    # These names also number stories and conference sessions, so the value must look like a token.
    | sid=[0-9a-f]{32}
    | (?:sessid|session_?id)=[0-9a-z]{24,}
    """,
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)


def without_www(host: str) -> str:
    """Drop a leading `www.`, unless it is the registered name itself, as in `www.com`."""
    return host[4:] if host.startswith("www.") and "." in host[4:] else host


def names_of(host: str) -> set[str]:
    """Give the domains that take in a host. It shares its pages with its `www.` form."""
    labels = host.split(".")
    return {f"www.{host}", *(".".join(labels[start:]) for start in range(len(labels)))}


def page_key(host: str, port: str, path_and_query: str) -> str:
    """Join the parts of a URL, as the URL Standard writes them, into the text that is hashed."""
    path, _, query = path_and_query.partition("?")
    if "%" in path:
        path = _unescape(path, _PATH_DELIMITERS)
    if ";" in path or "(" in path:
        path = _PATH_SESSION.sub("", path)
    if "%" in query:
        query = _unescape(query, _QUERY_DELIMITERS).replace("%20", "+")
    query = query and _telling_parameters(query)
    return f"{without_www(host)}{port and ':'}{port}{path}{query and '?'}{query}"


def _unescape(text: str, delimiters: str) -> str:
    def shortest(escape: re.Match[str]) -> str:
        code = int(escape[1] or "25", 16)
        return chr(code) if 0x20 < code < 0x7F and chr(code) not in delimiters else f"%{code:02X}"

    return _ESCAPE.sub(shortest, text)


def _telling_parameters(query: str) -> str:
    kept = [part for part in query.split("&") if part and not _IGNORED_PARAMETER.fullmatch(part)]
    if "cftoken=" in query.lower():
        # ColdFusion's session is a pair. Alone, `cfid` may be anybody's id.
        kept = [part for part in kept if not part.lower().startswith("cfid=")]
    return "&".join(kept)
