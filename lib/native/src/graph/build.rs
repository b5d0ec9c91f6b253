//! From links between 64-bit ids to a `Graph`.

use std::collections::HashMap;

use super::lists::{Link, Lists};
use super::{Graph, Kind, LEFT_OUT};

const WITHIN_SITE: u32 = 1;
/// Kinds whose two counts are both at most this have fixed numbers, which saves nearly all links a look-up.
const COMMON: u32 = 32;
/// The top bit of a waiting link's source says whether the link counts.
const COUNTED: u32 = 1 << 31;

pub struct Builder {
    numbers: Numbers,
    sites: Vec<u32>,
    waiting: Vec<(u32, u32)>,
}

impl Builder {
    /// Node n has the id `ids[n]` and is on `sites[n]`. Sites must ascend. `links` says how many will be added.
    pub fn new(ids: &[i64], sites: &[u32], links: usize) -> Result<Self, String> {
        if ids.len() >= COUNTED as usize {
            return Err(format!("a graph in memory has fewer than {COUNTED} nodes"));
        }
        if ids.len() != sites.len() || !sites.is_sorted() {
            return Err("each node needs a site, in ascending order".into());
        }
        Ok(Self { numbers: Numbers::of(ids), sites: sites.to_vec(), waiting: Vec::with_capacity(links) })
    }

    /// `counted` says which of the links make hubs and authorities.
    pub fn add(&mut self, sources: &[i64], targets: &[i64], counted: impl Iterator<Item = bool>) -> Result<(), String> {
        for ((&source, &target), counted) in sources.iter().zip(targets).zip(counted) {
            let flag = if counted { COUNTED } else { 0 };
            self.waiting.push((self.numbers.find(source)? | flag, self.numbers.find(target)?));
        }
        Ok(())
    }

    /// The same links give the same lists, in whatever order they were added.
    pub fn finish(self) -> Graph {
        let Self { numbers, sites, waiting } = self;
        drop(numbers);
        let (mut leaving, mut arriving) = (vec![0; sites.len()], vec![0; sites.len()]);
        for &(source, target) in &waiting {
            leaving[(source & !COUNTED) as usize] += 1;
            arriving[target as usize] += 1;
        }
        let mut incoming = Lists::with_lengths(&arriving);
        let links = waiting.into_iter().map(|(source, target)| (target, source & !COUNTED, source >= COUNTED));
        incoming.fill(links.map(|(target, node, counted)| (target, Link { node, kind: counted.into() })));

        // A sorted list has the links of one site in a run. Until both of a link's runs are known, its `kind` holds
        // the length of the first, or 0 if it is left out.
        let same_site = |one: &Link, other: &Link| sites[one.node as usize] == sites[other.node as usize];
        for target in 0..sites.len() as u32 {
            let list = incoming.of_mut(target);
            list.sort_unstable_by_key(|link| link.node);
            for run in list.chunk_by_mut(same_site) {
                let length = run.len() as u32;
                run.iter_mut().for_each(|link| link.kind *= length);
            }
        }
        let mut outgoing = Lists::with_lengths(&leaving);
        outgoing.fill(incoming.reversed());
        let mut kinds = Kinds::new();
        for (source, &site) in sites.iter().enumerate() {
            for run in outgoing.of_mut(source as u32).chunk_by_mut(same_site) {
                let (length, is_within) = (run.len() as u32, sites[run[0].node as usize] == site);
                for link in run.iter_mut().filter(|link| link.kind != LEFT_OUT) {
                    link.kind = if is_within { WITHIN_SITE } else { kinds.number(link.kind, length) };
                }
            }
        }
        incoming.fill(outgoing.reversed());
        incoming.put_counted_first();
        outgoing.put_counted_first();
        Graph { outgoing, incoming, kinds: kinds.all }
    }
}

struct Kinds {
    all: Vec<Kind>,
    rare: HashMap<Kind, u32>,
}

impl Kinds {
    fn new() -> Self {
        let common = (1..=COMMON)
            .flat_map(|to_target| (1..=COMMON).map(move |from_source| Kind::BetweenSites { to_target, from_source }));
        Self { all: [Kind::LeftOut, Kind::WithinSite].into_iter().chain(common).collect(), rare: HashMap::new() }
    }

    fn number(&mut self, to_target: u32, from_source: u32) -> u32 {
        if to_target <= COMMON && from_source <= COMMON {
            return WITHIN_SITE + (to_target - 1) * COMMON + from_source;
        }
        let kind = Kind::BetweenSites { to_target, from_source };
        *self.rare.entry(kind).or_insert_with(|| {
            self.all.push(kind);
            self.all.len() as u32 - 1
        })
    }
}

/// Each id's node. Ids are hashes already, so one multiplication places them, where a `HashMap` would hash them anew.
struct Numbers {
    slots: Vec<(i64, u32)>,
}

impl Numbers {
    const FREE: u32 = u32::MAX;

    fn of(ids: &[i64]) -> Self {
        let mut numbers = Self { slots: vec![(0, Self::FREE); 3 * ids.len() + 1] };
        for (number, &id) in ids.iter().enumerate() {
            let slot = numbers.slot(id);
            numbers.slots[slot] = (id, number as u32);
        }
        numbers
    }

    /// Give the slot that holds the id, or the free one where it belongs.
    fn slot(&self, id: i64) -> usize {
        let mixed = (id as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut slot = ((u128::from(mixed) * self.slots.len() as u128) >> 64) as usize;
        while self.slots[slot].0 != id && self.slots[slot].1 != Self::FREE {
            slot = if slot + 1 < self.slots.len() { slot + 1 } else { 0 };
        }
        slot
    }

    fn find(&self, id: i64) -> Result<u32, String> {
        match self.slots[self.slot(id)].1 {
            Self::FREE => Err(format!("a link ends at {id}, which is no node")),
            number => Ok(number),
        }
    }
}
