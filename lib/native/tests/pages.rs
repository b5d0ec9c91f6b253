//! Seeded property tests of the page reader.

mod checks;

use checks::read_and_check;
use crawlrank_native::html::Syntax;
use encoding_rs::{SHIFT_JIS, UTF_8};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const TAGS: &str = "a b button div font form h1 h2 li main nav noscript object ol p pre span sub sup table td tr x-y";
const HIDING_TAGS: &str = "iframe rt script select style svg template textarea title xmp";
const PIECES: [&str; 22] = [
    "<a href=x>",
    "<a href='#a'>¶",
    "<a href='/é?é#/é'>",
    "<img alt=y src=z>",
    "<base href=//>",
    "<br>",
    "<td colspan=3>",
    "<div hidden>",
    "<time datetime=2020-01-02>",
    "<figcaption>",
    "1 May 2020",
    "words ",
    "é",
    "st",
    "?",
    "\n",
    "  ",
    "\t",
    "&#1;",
    "&nbsp;",
    "\0",
    "<!--",
];

/// Pick up to 60 of the pieces.
fn soup(pieces: &[String], seed: u64) -> Vec<&str> {
    let random = |step: usize| xxh3_64_with_seed(&step.to_le_bytes(), seed) as usize;
    (1..=random(0) % 60).map(|step| pieces[random(step) % pieces.len()].as_str()).collect()
}

fn tags_of(names: &str) -> impl Iterator<Item = String> {
    names.split(' ').flat_map(|name| [format!("<{name}>"), format!("</{name}>"), format!("<{name} class=menu />")])
}

#[test]
fn any_tag_soup_gives_a_well_formed_page() {
    let texts = PIECES.iter().cycle().take(4 * PIECES.len()).map(ToString::to_string);
    let pieces: Vec<_> = tags_of(TAGS).chain(tags_of(HIDING_TAGS)).chain(texts).collect();
    for seed in 0..10_000 {
        let (encoding, syntax) = [(UTF_8, Syntax::Html), (UTF_8, Syntax::Xhtml), (SHIFT_JIS, Syntax::Html)][seed % 3];
        read_and_check(soup(&pieces, seed as u64).concat().as_bytes(), encoding, syntax);
    }
}

#[test]
fn no_sentence_is_lost_or_doubled_however_tags_nest() {
    let pieces: Vec<_> = tags_of(TAGS).filter(|tag| !tag.contains("<a") && !tag.contains("button")).collect();
    for seed in 0..3_000 {
        let sentence = |number| format!("This is sentence number {number} of the test, and a long one.");
        let tags = soup(&pieces, seed);
        let html: String =
            tags.iter().enumerate().map(|(number, tag)| format!("{tag} {} ", sentence(number))).collect();
        let text = read_and_check(html.as_bytes(), UTF_8, Syntax::Html).text;
        let kept = text.text + &text.side_text;
        assert!((0..tags.len()).all(|number| kept.matches(&sentence(number)).count() == 1), "{html}");
    }
}
