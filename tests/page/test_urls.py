import pytest
import xxhash

from crawlrank.page.urls import MAX_URL_LENGTH, address, domain_of, normalise

TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("http://a.example", "a.example/"),
        ("HTTPS://WWW.A.Example.:443/Path#part", "a.example/Path"),
        ("http://user:secret@a.example:80/x/../y?", "a.example/y"),
        ("http://a.example:8080/", "a.example:8080/"),
        ("http://www.com/", "www.com/"),
        ("http://a.example/%7Eme/%41%2f%c3%a9", "a.example/~me/A%2F%C3%A9"),
        ("http://a.example/é (x)", "a.example/%C3%A9%20(x)"),
        ("http://a.example/operator%2B%3D%28%29", "a.example/operator+=()"),
        ("http://a.example/100%", "a.example/100%25"),
        ("http://a.example/?q=a%20b%2b%26&u=%2Fx%3a", "a.example/?q=a+b%2B%26&u=/x:"),
        ("http://a.example/?utm_source=x&id=1&&FBCLID=2&gclid", "a.example/?id=1"),
        ("http://a.example/p;jsessionid=A1.node2?x=1", "a.example/p?x=1"),
        (f"http://a.example/?PHPSESSID=1&sid={TOKEN}&session_id={TOKEN}", "a.example/"),
        ("http://a.example/?CFID=1&CFTOKEN=2&page=3", "a.example/?page=3"),
        ("http://a.example/(S(abcdefghijklmnopqrstuvwx))/p.aspx", "a.example/p.aspx"),
        (f"http://a.example/showthread.php?s={TOKEN}&t=512", "a.example/showthread.php?t=512"),
        (f"http://a.example/?PHPSESSID={TOKEN};topic=77.0;all", "a.example/?topic=77.0;all"),
        (f"http://a.example/?topic=77.0;PHPSESSID={TOKEN};sesc={TOKEN}", "a.example/?topic=77.0"),
        ("http://a.example/app#!/fares", "a.example/app#!/fares"),
        ("http://a.example/?#/%7Eme/é?utm_source=x&id=1#part", "a.example/#/~me/%C3%A9?id=1"),
        ("http://a.example/#/", "a.example/"),
        ("http://a.example/#!/?from=mail", "a.example/"),
        ("http://a.example/#!", "a.example/"),
        ("http://пример.рф/", "xn--e1afmkfd.xn--p1ai/"),
        ("http://0xC0.0.2.1/", "192.0.2.1/"),
        ("http://[2001:DB8:0::1]:81/", "[2001:db8::1]:81/"),
    ],
)
def test_page_id_is_the_signed_hash_of_the_frozen_normal_form(url, key):
    assert normalise(url) == key
    assert address(url).page_id == int.from_bytes(xxhash.xxh3_64_digest(key.encode()), "big", signed=True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a", "/A"),
        ("/a", "/a/"),
        ("/", "/index.html"),
        ("/a/b", "/a%2Fb"),
        ("/a/b", "/a//b"),
        ("/a?b", "/a%3Fb"),
        ("/%41", "/%2541"),
        ("/a+b", "/a%20b"),
        ("/?a=1&b=2", "/?b=2&a=1"),
        ("/?a=1&b=2", "/?a=1%26b=2"),
        ("/?q=c++", "/?q=c%2B%2B"),
        ("/?sid=17", "/?sid=18"),
        ("/?sessionid=17", "/?sessionid=18"),
        ("/?s=pears", "/?s=plums"),
        ("/#/a", "/#/b"),
        ("/?cfid=1", "/?cfid=2"),
        ("/?ref=main", "/?ref=dev"),
        ("/?utm_source=x;page=1", "/?utm_source=x;page=2"),
        ("/p;v=1", "/p;v=2"),
        (":8080/", ":8081/"),
    ],
)
def test_different_pages_are_not_merged(one, other):
    assert address(f"http://a.example{one}").page_id != address(f"http://a.example{other}").page_id


@pytest.mark.parametrize(
    "url",
    [
        "",
        "/x",
        "#x",
        "dns:a.example",
        "ftp://a.example/",
        "http://",
        "http://./",
        "http://a b/",
        "http://a.example/\ud800",
    ],
)
def test_what_is_no_web_url_has_no_address(url):
    assert address(url) is None


def test_length_limit_counts_the_url_without_its_fragment():
    longest = "http://a.example/".ljust(MAX_URL_LENGTH, "x")
    assert address(longest).url == longest
    assert address(f"{longest}x") is None
    assert address(f"http://a.example/#{'x' * MAX_URL_LENGTH}").url == "http://a.example/"


def test_address_keeps_what_is_needed_to_fetch_the_page_but_no_password():
    found = address("https://me:secret@WWW.a.example:8443/x?utm_source=y#z")
    assert (found.url, found.host, found.domain) == (
        "https://www.a.example:8443/x?utm_source=y",
        "www.a.example",
        "a.example",
    )


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("news.bbc.co.uk", "bbc.co.uk"),
        ("x.flask.readthedocs.io", "flask.readthedocs.io"),
        ("shop.a.example", "a.example"),
        ("www.gov.uk", "gov.uk"),
        ("localhost", "localhost"),
        ("192.0.2.1", "192.0.2.1"),
        ("[2001:db8::1]", "[2001:db8::1]"),
        ("a.xn--e1afmkfd.xn--p1ai", "xn--e1afmkfd.xn--p1ai"),
    ],
)
def test_site_is_the_registered_domain(host, domain):
    assert domain_of(host) == domain


def test_route_is_kept_in_the_address_but_not_asked_of_a_server():
    found = address("https://a.example/app?x=1#!/fares#top")
    assert (found.url, found.without_route()) == (
        "https://a.example/app?x=1#!/fares",
        address("https://a.example/app?x=1"),
    )
