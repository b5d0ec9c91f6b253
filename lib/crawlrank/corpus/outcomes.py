"""Why a capture is no page, in the words that follow a count of them."""

NOT_PAGES = {
    "superseded": "older captures of a page",
    "removed": "removed by a later 404 or 410",
    "rendered_text": "rendered texts given to their pages",
    "redirect": "redirects",
    "not_found": "with status 404 or 410",
    "other_status": "with another status",
    "not_text": "not HTML or text (images, scripts, PDF…)",
    "unreadable": "that the page reader failed on",
    "robots_txt": "robots.txt",
    "crawler_log": "crawler logs",
    "not_web": "not http or https",
    "bad_url": "with no valid URL",
    "no_original": "revisits whose original is missing",
    "outside_period": "outside the period",
    "excluded": "excluded",
    "other_language": "in other languages",
}
