//! What holds for the page that any bytes give. The property tests and the fuzzer both check it.

use std::collections::HashSet;
use std::sync::LazyLock;

use crawlrank_native::html::{Body, Limits, MAX_ANCHOR_LENGTH, Model, Page, Syntax, read_page};
use crawlrank_native::text::count_words;
use crawlrank_native::url::Address;
use encoding_rs::Encoding;

const URL: &str = "https://a.example/dir/page.html";

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::read(include_bytes!("../../../crawlrank/page/main_text.weights")).unwrap());

/// Small enough for short inputs to pass them.
const LIMITS: Limits = Limits { lines: 300, tags: 400, names: 8, depth: 24, attributes: 6, links: 12, link_bytes: 900 };

pub fn read_and_check(bytes: &[u8], encoding: &'static Encoding, syntax: Syntax) -> Page {
    let page = read_page(&Body { url: URL, bytes, encoding, syntax }, &MODEL, &LIMITS);
    check_text(&page);
    check_links(&page);
    page
}

fn check_text(page: &Page) {
    let text = &page.text;
    let lines: Vec<_> = text.text.split_terminator('\n').collect();
    assert_eq!((text.line_kinds.len(), text.line_depths.len()), (lines.len(), lines.len()));
    for line in lines.iter().copied().chain(text.side_text.split_terminator('\n')) {
        assert!(!line.is_empty() && !line.ends_with([' ', '\t']), "{line:?}");
        assert!(line.chars().all(|character| character == '\t' || !character.is_control()), "{line:?}");
    }
    for (line, kind) in lines.iter().zip(text.line_kinds.chars()).filter(|(_, kind)| !"TtCcb".contains(*kind)) {
        assert!(!line.starts_with(' ') && !line.contains("  ") && !line.contains('\t'), "{kind} {line:?}");
    }
    let headings = text.line_kinds.match_indices(['H', 'h']).map(|(line, _)| line as i32);
    assert!(headings.eq(text.heading_lines.iter().copied()));
    assert_eq!(text.heading_levels.len(), text.heading_lines.len());
    assert!(text.heading_levels.iter().all(|level| (1..=6).contains(level)));
    assert!(!text.text.is_empty() || text.side_text.is_empty(), "a page that shows text has main text");
    assert!(count_words(&text.sample()).words == 0 || !text.text.is_empty());
}

fn check_links(page: &Page) {
    let mut ids = HashSet::from([Address::parse(URL, None).unwrap().page_id]);
    for link in &page.links {
        assert!(ids.insert(link.target.page_id), "{link:?}");
        assert_eq!(Address::parse(&link.target.url, None).map(|again| again.page_id), Some(link.target.page_id));
        assert!(link.anchor.chars().count() <= MAX_ANCHOR_LENGTH && !link.anchor.contains(char::is_control));
    }
    assert!(page.links.len() <= LIMITS.links);
}
