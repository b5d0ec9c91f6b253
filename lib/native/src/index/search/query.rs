//! A query as the kernel gets it. Its other parts name a group by its index in `Query::groups`.

use std::sync::Arc;

use super::models::Model;

/// A term of one shard, and the bits of the stemmers whose pages it may match.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stem {
    pub term_row: usize,
    pub stemmers: u64,
}

/// A query word with its synonyms, looked up in every shard.
pub struct Group {
    pub terms: Vec<String>,
    /// By shard.
    pub stems: Vec<Vec<Stem>>,
}

/// A page holds a phrase if it holds each piece somewhere, with the piece's groups side by side.
pub struct Phrase {
    pub pieces: Vec<Vec<usize>>,
    pub in_title: bool,
}

pub struct Query {
    pub groups: Vec<Arc<Group>>,
    /// A page must hold one phrase of each list.
    pub required: Vec<Vec<Phrase>>,
    pub excluded: Vec<Phrase>,
}

/// Two groups that earn something for standing close together. The query has the second `gap` words after the first.
#[derive(Clone, Copy)]
pub struct Pair {
    pub first: usize,
    pub second: usize,
    pub gap: u32,
    pub weight: f64,
}

/// What is scored. Weights include the IDF, and none is negative.
pub struct Scoring {
    pub model: Arc<Model>,
    pub words: Vec<(usize, f64)>,
    pub pairs: Vec<Pair>,
}
