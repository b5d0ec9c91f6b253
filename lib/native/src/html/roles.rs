//! What an element's tag, ARIA role, classes and id suggest that it is.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use super::document::Node;
use super::parse::tags::Tag;

const MAX_WORD_BYTES: usize = 24;
const MAX_PERMALINK_BYTES: usize = 30;
/// A button with more text than this is a part of the page that can be clicked.
const MAX_ACTION_BYTES: usize = 120;

/// A set of roles. The trained weights depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Roles(pub u32);

impl Roles {
    pub const NONE: Self = Self(0);
    // Declared by a tag or an attribute.
    pub const NAVIGATION: Self = Self(1);
    pub const PAGE_FOOTER: Self = Self(1 << 1);
    pub const DIALOG: Self = Self(1 << 2);
    pub const HIDDEN: Self = Self(1 << 3);
    pub const DECORATION: Self = Self(1 << 4);
    pub const TOGGLE: Self = Self(1 << 5);
    pub const MAIN: Self = Self(1 << 6);
    pub const ARTICLE: Self = Self(1 << 7);
    pub const FORM: Self = Self(1 << 8);
    pub const FIGURE: Self = Self(1 << 9);
    // Declared, or suggested by a name.
    pub const CONTENT: Self = Self(1 << 10);
    pub const HEADER: Self = Self(1 << 11);
    pub const SIDEBAR: Self = Self(1 << 12);
    pub const MENU: Self = Self(1 << 13);
    pub const FOOTER: Self = Self(1 << 14);
    pub const COMMENT: Self = Self(1 << 15);
    pub const RELATED: Self = Self(1 << 16);
    pub const PROMOTION: Self = Self(1 << 17);
    pub const CONSENT: Self = Self(1 << 18);
    pub const OVERLAY: Self = Self(1 << 19);
    /// A part of the text that opens on a click.
    pub const FOLDED: Self = Self(1 << 20);
    pub const CAPTION: Self = Self(1 << 21);
    pub const BYLINE: Self = Self(1 << 22);
    pub const CONTENTS: Self = Self(1 << 23);
    /// Another thing that the page describes, such as a book under review.
    pub const SUBJECT: Self = Self(1 << 24);
    pub const COUNT: u32 = 25;

    pub const fn any_of(roles: &[Self]) -> Self {
        let (mut bits, mut place) = (0, 0);
        while place < roles.len() {
            (bits, place) = (bits | roles[place].0, place + 1);
        }
        Self(bits)
    }

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn of_aria_role(role: &[u8]) -> Self {
        match role.trim_ascii() {
            b"main" => Self::MAIN,
            b"article" => Self::ARTICLE,
            b"banner" => Self::HEADER,
            b"complementary" => Self::SIDEBAR,
            b"contentinfo" => Self::PAGE_FOOTER | Self::FOOTER,
            b"navigation" | b"search" | b"menu" | b"menubar" | b"toolbar" => Self::NAVIGATION | Self::MENU,
            b"dialog" | b"alertdialog" => Self::DIALOG,
            b"tab" | b"tabpanel" => Self::FOLDED,
            _ => Self::NONE,
        }
    }

    pub fn of_tag(tag: Tag) -> Self {
        match tag {
            Tag::Main => Self::MAIN,
            Tag::Article => Self::ARTICLE,
            Tag::Header => Self::HEADER,
            Tag::Aside => Self::SIDEBAR,
            Tag::Nav => Self::NAVIGATION | Self::MENU,
            Tag::Footer => Self::PAGE_FOOTER | Self::FOOTER,
            Tag::Dialog => Self::DIALOG,
            Tag::Noscript => Self::HIDDEN,
            Tag::Form | Tag::Label | Tag::Fieldset => Self::FORM,
            Tag::Figure => Self::FIGURE,
            Tag::Figcaption => Self::CAPTION,
            Tag::Details => Self::FOLDED,
            _ => Self::NONE,
        }
    }

    /// The role that one word of a class or id suggests. The word is in lower case.
    pub fn of_word(word: &[u8]) -> Self {
        match word {
            b"content" | b"main" | b"article" | b"post" | b"entry" | b"story" | b"body" | b"prose" => Self::CONTENT,
            b"masthead" | b"topbar" | b"hd" | b"logo" | b"tagline" => Self::HEADER,
            b"aside" | b"widget" | b"widgets" | b"rail" | b"blogroll" => Self::SIDEBAR,
            b"nav" | b"navigation" | b"pagination" | b"pager" | b"toolbar" | b"dropdown" | b"drawer" => Self::MENU,
            b"foot" | b"ft" | b"copyright" | b"colophon" => Self::FOOTER,
            b"comment" | b"comments" | b"commentlist" | b"respond" | b"disqus" => Self::COMMENT,
            b"related" | b"recommended" | b"recommendations" | b"popular" | b"trending" | b"recent" | b"latest"
            | b"teaser" | b"recirc" | b"similar" => Self::RELATED,
            b"share" | b"sharing" | b"social" | b"newsletter" | b"subscribe" | b"signup" | b"promo" | b"cta"
            | b"ad" | b"ads" | b"advert" | b"advertisement" | b"sponsor" | b"sponsored" => Self::PROMOTION,
            b"consent" | b"gdpr" | b"onetrust" | b"didomi" | b"usercentrics" | b"cky" | b"cmplz" | b"iubenda"
            | b"osano" | b"truste" | b"ccpa" | b"privacy" => Self::CONSENT,
            b"modal" | b"popup" | b"overlay" | b"banner" | b"dialog" | b"notice" | b"lightbox" | b"bar" => {
                Self::OVERLAY
            }
            b"accordion" | b"faq" | b"faqs" | b"answer" | b"collapse" | b"collapsible" | b"spoiler" | b"tab"
            | b"tabs" | b"toggle" | b"expandable" | b"question" => Self::FOLDED,
            b"caption" | b"thumbcaption" | b"credit" => Self::CAPTION,
            b"byline" | b"author" | b"meta" | b"date" | b"dateline" | b"published" | b"posted" | b"timestamp" => {
                Self::BYLINE
            }
            b"toc" | b"contents" => Self::CONTENTS,
            b"reviewed" | b"book" | b"movie" | b"event" => Self::SUBJECT,
            _ => Self::of_compound(word),
        }
    }

    /// Names are often written as one word, such as `sitefooter` or `navheader`.
    fn of_compound(word: &[u8]) -> Self {
        let has = |part: &[u8]| word.starts_with(part) || word.ends_with(part);
        if has(b"menu") || has(b"navbar") || word.ends_with(b"nav") || word.starts_with(b"breadcrumb") {
            Self::MENU
        } else if has(b"footer") {
            Self::FOOTER
        } else if has(b"header") {
            if word.starts_with(b"nav") { Self::MENU } else { Self::HEADER }
        } else if has(b"sidebar") {
            Self::SIDEBAR
        } else if word.starts_with(b"cookie") {
            Self::CONSENT
        } else {
            Self::NONE
        }
    }
}

impl BitOr for Roles {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Roles {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Roles {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Give each word of an element's names in lower case: `mainMenu site-nav` has four.
pub fn for_each_word(names: &[u8], mut take: impl FnMut(&[u8])) {
    let mut word = [0; MAX_WORD_BYTES];
    for name in names.split(u8::is_ascii_whitespace).filter(|name| describes_element(name)) {
        let (mut length, mut previous) = (0, b' ');
        for &byte in name.iter().chain(b" ") {
            if !byte.is_ascii_alphabetic() || (byte.is_ascii_uppercase() && previous.is_ascii_lowercase()) {
                if length > 1 {
                    take(&word[..length]);
                }
                length = 0;
            }
            if byte.is_ascii_alphabetic() && length < MAX_WORD_BYTES {
                word[length] = byte.to_ascii_lowercase();
                length += 1;
            }
            previous = byte;
        }
    }
}

/// Some classes tell of a layout (`has-sidebar`), a post's tags (`tag-menu`) or a style (`md:flex`) instead.
fn describes_element(name: &[u8]) -> bool {
    let prefix = name.split(|&byte| byte == b'-' || byte == b'_').next().filter(|prefix| prefix.len() < name.len());
    !matches!(prefix, Some(b"has" | b"with" | b"without" | b"no" | b"is" | b"tag" | b"category"))
        && !name.iter().any(|&byte| byte == b':' || byte == b'[')
}

/// Tell the sign beside a heading that links to it, or a link that skips part of the page.
pub fn is_permalink(text: &[u8], within_page: bool) -> bool {
    let Some(text) = (text.len() < MAX_PERMALINK_BYTES).then(|| str::from_utf8(text).ok()).flatten() else {
        return false;
    };
    // The last is the chain link of an icon font.
    if matches!(text, "¶" | "#" | "§" | "🔗" | "⚓" | "∞" | "\u{f0c1}") {
        return true;
    }
    let starts_with = |start: &str| text.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start));
    let skips = || ["content", "navigation", "search"].iter().any(|end| text.to_ascii_lowercase().ends_with(end));
    within_page && (((starts_with("skip ") || starts_with("jump ")) && skips()) || starts_with("back to top"))
}

/// Tell the classes of the line numbers beside code, and of the "[edit]" that MediaWiki puts in each heading.
pub fn is_reading_aid(class: &[u8]) -> bool {
    matches!(class, b"linenos" | b"lineno" | b"line-number" | b"lnt" | b"gutter" | b"rouge-gutter gl")
        || class.ends_with(b"editsection")
}

/// Tell a button that heads a folded part of the text, such as a question, from one that only does something.
pub fn is_button_text(text: &[u8], button: &Node, names: &[u8]) -> bool {
    if text.len() > MAX_ACTION_BYTES || is_question(text) || button.declared.has(Roles::FOLDED) {
        return true;
    }
    let mut folds = button.declared.has(Roles::TOGGLE);
    for_each_word(names, |word| folds |= Roles::of_word(word) == Roles::FOLDED);
    let is_phrase = text.iter().filter(|&&byte| byte == b' ').count() >= 2 || (!text.is_ascii() && text.len() > 20);
    folds && is_phrase
}

pub fn is_question(text: &[u8]) -> bool {
    ["?", "？", "؟"].iter().any(|mark| text.ends_with(mark.as_bytes()))
}
