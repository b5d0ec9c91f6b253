//! Matching, scoring and snippets for the shards that one process holds.
//!
//! A page's number is its ordinal in its shard, plus the pages of the shards before. Shards are searched one after the
//! other, so a query's memory depends on the size of a shard and not on how many there are.

mod budget;
mod cache;
mod collector;
mod folding;
mod lists;
mod matching;
pub mod models;
mod page_set;
mod passage;
pub mod query;
mod snippets;

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;

use super::{Result, Shard};
pub use budget::Budget;
use budget::Meter;
use collector::Collector;
pub use collector::Scored;
use folding::Folding;
pub use folding::Matches;
use lists::{ListCache, Lists};
use models::Scores;
use page_set::PageSet;
pub use passage::Snippet;
use query::{Group, Query, Scoring, Stem};

/// Bounds are widened by this share, since they are not worked out in the order or the precision that scores are.
const ROUNDING: f64 = 1e-5;

/// Common words have postings in proportion to the pages, so the room for them grows likewise.
const CACHE_BYTES_A_PAGE: usize = 600;
const MIN_CACHE_BYTES: usize = 160_000_000;

/// What a part of an explanation takes by the time that the caller has named it.
const BYTES_PER_PART: usize = 300;

/// A shard, and what the kernel keeps about its pages.
struct Member {
    shard: Arc<Shard>,
    number: usize,
    first_page: usize,
    stemmers: Vec<u8>,
    /// A bit for each stemmer that one of its pages has.
    stemmer_bits: u64,
    listed: PageSet,
}

impl Member {
    fn range(&self) -> std::ops::Range<usize> {
        self.first_page..self.first_page + self.shard.pages()
    }
}

/// What to rank, besides the query.
pub struct Task<'a> {
    /// One for all shards, or one for each.
    pub scorings: &'a [Scoring],
    /// By page, whether it passes the query's filters.
    pub allowed: Option<&'a BooleanBuffer>,
    /// By page, the part of its score that does not depend on its words. None is negative.
    pub priors: Option<&'a [f64]>,
    pub depth: usize,
    pub fold: bool,
}

/// Keeps no results. Any number of threads may share it.
pub struct Kernel {
    members: Vec<Member>,
    folding: Arc<Folding>,
    cache: ListCache,
}

impl Kernel {
    /// By page: the number of its stemmer, below 64; whether it may be found; and the id of its canonical page.
    pub fn new(shards: Vec<Arc<Shard>>, stemmers: &[u8], listed: &BooleanBuffer, canonical_ids: &[i64]) -> Self {
        let mut members: Vec<Member> = Vec::new();
        for shard in shards {
            let first_page = members.last().map_or(0, |member| member.range().end);
            let stemmers = stemmers[first_page..][..shard.pages()].to_vec();
            let stemmer_bits = stemmers.iter().fold(0, |bits, stemmer| bits | 1 << stemmer);
            let listed = PageSet::of(&listed.slice(first_page, shard.pages()));
            members.push(Member { shard, number: members.len(), first_page, stemmers, stemmer_bits, listed });
        }
        let cache = ListCache::new(MIN_CACHE_BYTES.max(CACHE_BYTES_A_PAGE * stemmers.len()));
        let folding = Arc::new(Folding::new(canonical_ids, members.iter().map(Member::range)));
        Self { members, folding, cache }
    }

    /// Look terms up in every shard. Each comes with the bits of the stemmers whose pages it may match.
    pub fn group(&self, terms: Vec<(String, u64)>) -> Group {
        let stems_in = |member: &Member| -> Vec<Stem> {
            let usable = terms.iter().filter(|(_, stemmers)| stemmers & member.stemmer_bits != 0);
            let stem = |(term, stemmers): &(String, u64)| {
                Some(Stem { term_row: member.shard.term_row(term)?, stemmers: *stemmers })
            };
            usable.filter_map(stem).collect()
        };
        Group {
            stems: self.members.iter().map(stems_in).collect(),
            terms: terms.into_iter().map(|(term, _)| term).collect(),
        }
    }

    /// Give the best pages, exactly as if all had been scored in full, and all the pages that match.
    pub fn rank(&self, query: &Query, task: &Task, budget: &Budget) -> Result<(Vec<Scored>, Matches)> {
        let mut best = Collector::new(task.depth, task.fold.then_some(&*self.folding));
        let mut matching = Vec::new();
        for member in &self.members {
            let meter = Meter::new(budget);
            let lists = Lists::open(member, &query.groups, &self.cache, &meter)?;
            let mut pages = member.listed.clone();
            if let Some(allowed) = task.allowed {
                pages.keep(&PageSet::of(&allowed.slice(member.first_page, member.shard.pages())));
            }
            matching::narrow(query, &lists, &mut pages)?;
            if task.depth > 0 && !pages.is_empty() {
                let scoring = &task.scorings[member.number % task.scorings.len()];
                collect(scoring, lists, &pages, task.priors.map(|priors| &priors[member.range()]), &mut best)?;
            }
            matching.push((member.first_page as u32, pages));
        }
        Ok((best.finish(), Matches::new(matching, task.fold.then(|| self.folding.clone()))))
    }

    pub fn url(&self, page: u32) -> &str {
        let member = &self.members[self.members.partition_point(|member| member.range().end <= page as usize)];
        member.shard.urls.value(page as usize - member.first_page)
    }

    /// Give the parts of some pages' scores that are not 0, numbered as the model states.
    pub fn explain(
        &self,
        query: &Query,
        scorings: &[Scoring],
        pages: &[u32],
        budget: &Budget,
    ) -> Result<Vec<Vec<(usize, f64)>>> {
        let (mut explained, mut parts) = (vec![Vec::new(); pages.len()], 0);
        for (member, rows) in self.by_shard(pages) {
            let meter = Meter::new(budget);
            let mut wanted = PageSet::new(member.shard.pages());
            rows.iter().for_each(|&(_, page)| wanted.insert(page));
            let lists = Lists::open(member, &query.groups, &self.cache, &meter)?;
            let mut scorer = models::scorer(&scorings[member.number % scorings.len()], lists);
            let mut scores = Scores::explaining(member.shard.pages());
            scorer.score_words(&wanted, &mut scores, 0.0)?;
            for (row, page) in rows {
                scorer.score_proximity(page, &mut scores)?;
                explained[row] = scores.parts_of(page);
                parts += explained[row].len();
                budget.allows(parts * BYTES_PER_PART)?;
            }
        }
        Ok(explained)
    }

    /// For each page, show the passage with most of these words.
    pub fn snippets(&self, groups: &[Arc<Group>], pages: &[u32], budget: &Budget) -> Result<Vec<Snippet>> {
        let mut made = vec![Snippet::default(); pages.len()];
        for (member, rows) in self.by_shard(pages) {
            let meter = Meter::new(budget);
            let lists = Lists::open(member, groups, &self.cache, &meter)?;
            for (row, page) in rows {
                budget.check()?;
                made[row] = snippets::make(groups, &lists, page)?;
            }
        }
        Ok(made)
    }

    /// Give the shards that have some of these pages, each with the rows of its pages and their ordinals.
    fn by_shard<'a>(&'a self, pages: &'a [u32]) -> impl Iterator<Item = (&'a Member, Vec<(usize, u32)>)> {
        self.members.iter().filter_map(|member| {
            let own = pages.iter().enumerate().filter(|(_, page)| member.range().contains(&(**page as usize)));
            let rows: Vec<_> = own.map(|(row, page)| (row, page - member.first_page as u32)).collect();
            (!rows.is_empty()).then_some((member, rows))
        })
    }
}

/// Offer one shard's matching pages. Positions are read only for those that proximity can still lift among the best.
fn collect(
    scoring: &Scoring,
    lists: Lists,
    pages: &PageSet,
    priors: Option<&[f64]>,
    best: &mut Collector,
) -> Result<()> {
    let (member, page_count) = (lists.member, lists.member.shard.pages());
    lists.meter.charge(page_count * (size_of::<f64>() + size_of::<(f64, u32)>()))?;
    let scored = |page: u32, score| Scored {
        score,
        page_id: member.shard.page_ids[page as usize],
        page: member.first_page as u32 + page,
    };
    let mut scores = Scores::starting_at(priors.map_or_else(|| vec![0.0; page_count], <[f64]>::to_vec));
    let mut scorer = models::scorer(scoring, lists);
    scorer.score_words(pages, &mut scores, best.threshold())?;

    // Proximity only adds, so the scores so far already tell the least that it takes to be among the best.
    let (mut so_far, mut waiting, ceiling) = (best.clone(), Vec::new(), scorer.proximity_ceiling());
    for page in pages.iter() {
        let score = scores.totals[page as usize];
        if score + ceiling >= so_far.threshold() {
            let bound = score + scorer.proximity_bound(page);
            if bound >= so_far.threshold() {
                so_far.offer(scored(page, score));
                waiting.push((bound, page));
            }
        }
    }
    waiting.retain(|&(bound, _)| bound >= so_far.threshold());
    waiting.sort_unstable_by(|one, other| other.0.total_cmp(&one.0));
    for (bound, page) in waiting {
        if bound < best.threshold() {
            break;
        }
        if bound > scores.totals[page as usize] {
            scorer.score_proximity(page, &mut scores)?;
        }
        best.offer(scored(page, scores.totals[page as usize]));
    }
    Ok(())
}
