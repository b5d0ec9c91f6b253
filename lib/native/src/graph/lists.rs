//! Each node's links in one direction.

use std::ops::Range;
use std::thread;

use super::LEFT_OUT;

/// Below so many links, starting threads takes longer than the pass.
const LINKS_A_THREAD: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// The node at the other end.
    pub node: u32,
    pub kind: u32,
}

pub struct Lists {
    /// Where each node's links begin, and last where all end.
    pub(super) starts: Vec<usize>,
    pub(super) links: Vec<Link>,
}

impl Lists {
    /// Make room for lists of these lengths.
    pub(super) fn with_lengths(lengths: &[u32]) -> Self {
        let mut starts = vec![0; lengths.len() + 1];
        for (node, &length) in lengths.iter().enumerate() {
            starts[node + 1] = starts[node] + length as usize;
        }
        Self { links: vec![Link::default(); starts[lengths.len()]], starts }
    }

    /// Put each link in its node's list, in the order in which they come.
    pub(super) fn fill(&mut self, links: impl Iterator<Item = (u32, Link)>) {
        let mut next = self.starts.clone();
        links.for_each(|(node, link)| {
            self.links[next[node as usize]] = link;
            next[node as usize] += 1;
        });
    }

    /// Give each link as its other end would list it. Lists that are filled with these come out sorted.
    pub(super) fn reversed(&self) -> impl Iterator<Item = (u32, Link)> {
        (0..self.nodes() as u32)
            .flat_map(|node| self.of(node).iter().map(move |link| (link.node, Link { node, ..*link })))
    }

    /// Move the links that are left out to the end of each list, so that passes which ignore them can stop early.
    pub(super) fn put_counted_first(&mut self) {
        (0..self.nodes() as u32).for_each(|node| self.of_mut(node).sort_by_key(|link| link.kind == LEFT_OUT));
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn degrees(&self) -> Vec<i64> {
        self.starts.windows(2).map(|ends| (ends[1] - ends[0]) as i64).collect()
    }

    pub(super) fn of(&self, node: u32) -> &[Link] {
        &self.links[self.starts[node as usize]..self.starts[node as usize + 1]]
    }

    pub(super) fn of_mut(&mut self, node: u32) -> &mut [Link] {
        &mut self.links[self.starts[node as usize]..self.starts[node as usize + 1]]
    }

    /// For each node, add up the rows of `values` of the nodes that it lists, each times the weight of its link's kind.
    pub fn multiply<const WIDTH: usize>(&self, weights: &[f64], values: &[[f64; WIDTH]]) -> Vec<f64> {
        let mut sums = vec![0.0; self.nodes() * WIDTH];
        let stop_at = if weights[LEFT_OUT as usize] == 0.0 { LEFT_OUT } else { u32::MAX };
        let add_up = |nodes: Range<usize>, sums: &mut [[f64; WIDTH]]| {
            for (node, stored) in nodes.zip(sums) {
                let mut sum = [0.0; WIDTH];
                for link in self.of(node as u32).iter().take_while(|link| link.kind != stop_at) {
                    let (weight, row) = (weights[link.kind as usize], &values[link.node as usize]);
                    (0..WIDTH).for_each(|column| sum[column] += weight * row[column]);
                }
                *stored = sum;
            }
        };
        thread::scope(|scope| {
            let mut rest = sums.as_chunks_mut().0;
            for nodes in self.shares() {
                let (own, later) = rest.split_at_mut(nodes.len());
                rest = later;
                if rest.is_empty() {
                    add_up(nodes, own);
                } else {
                    scope.spawn(move || add_up(nodes, own));
                }
            }
        });
        sums
    }

    /// Divide the nodes among the cores, so that each gets about as many links.
    fn shares(&self) -> Vec<Range<usize>> {
        let count = match self.links.len() / LINKS_A_THREAD {
            0 | 1 => 1,
            most => thread::available_parallelism().map_or(1, |cores| cores.get().min(most)),
        };
        let first = |share: usize| self.starts.partition_point(|&start| start < self.links.len() / count * share);
        (0..count).map(|share| first(share)..if share + 1 < count { first(share + 1) } else { self.nodes() }).collect()
    }
}
