//! What can be reached from where. Each walk follows a link once, and keeps its own stack.

use super::{Graph, LEFT_OUT, Lists};

impl Graph {
    /// Give each node a node of its strongly connected component, the same for all of it (Kosaraju and Sharir).
    pub fn strong_components(&self) -> Vec<u32> {
        let mut components = vec![0; self.incoming.nodes()];
        let mut seen = vec![false; components.len()];
        for root in finishing_order(&self.outgoing).into_iter().rev() {
            if !std::mem::replace(&mut seen[root as usize], true) {
                for node in spread(&[&self.incoming], vec![root], &mut seen) {
                    components[node as usize] = root;
                }
            }
        }
        components
    }

    /// Mark what the `starts` reach along any of these lists. Nodes that are `closed` are not entered, nor left.
    pub fn reached(ways: &[&Lists], starts: &[bool], closed: &[bool]) -> Vec<bool> {
        let mut seen: Vec<bool> = starts.iter().zip(closed).map(|(start, closed)| start | closed).collect();
        let open = (0..starts.len() as u32).filter(|&node| starts[node as usize] && !closed[node as usize]);
        let mut reached = starts.to_vec();
        spread(ways, open.collect(), &mut seen).into_iter().for_each(|node| reached[node as usize] = true);
        reached
    }

    /// Give the components of the graph in which each node stands twice, first all as hubs and then all as
    /// authorities, and each link that counts joins a hub to an authority.
    pub fn hub_and_authority_components(&self) -> Vec<u32> {
        let nodes = self.outgoing.nodes() as u32;
        let mut parents: Vec<u32> = (0..2 * nodes).collect();
        for hub in 0..nodes {
            let mut own = hub;
            for link in self.outgoing.of(hub).iter().take_while(|link| link.kind != LEFT_OUT) {
                let other = root(&mut parents, nodes + link.node);
                parents[own.max(other) as usize] = own.min(other);
                own = own.min(other);
            }
        }
        (0..2 * nodes).map(|node| root(&mut parents, node)).collect()
    }
}

/// Follow parents to the top, and halve the path on the way.
fn root(parents: &mut [u32], mut node: u32) -> u32 {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}

/// Add to `found`, whose nodes are seen, all unseen nodes that they reach.
fn spread(ways: &[&Lists], mut found: Vec<u32>, seen: &mut [bool]) -> Vec<u32> {
    let mut next = 0;
    while let Some(&node) = found.get(next) {
        next += 1;
        for lists in ways {
            for link in lists.of(node) {
                if !seen[link.node as usize] {
                    seen[link.node as usize] = true;
                    found.push(link.node);
                }
            }
        }
    }
    found
}

/// List the nodes as a depth-first search is done with them.
fn finishing_order(lists: &Lists) -> Vec<u32> {
    let (mut order, mut path) = (Vec::with_capacity(lists.nodes()), Vec::new());
    let mut seen = vec![false; lists.nodes()];
    for root in 0..lists.nodes() as u32 {
        if !std::mem::replace(&mut seen[root as usize], true) {
            path.push((root, lists.of(root).iter()));
        }
        while let Some((node, untried)) = path.last_mut() {
            if let Some(link) = untried.find(|link| !seen[link.node as usize]) {
                seen[link.node as usize] = true;
                path.push((link.node, lists.of(link.node).iter()));
            } else {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}
