//! Whoever can have a box on the map.

use crate::kafka::{BrokerId, Name, Subject, Target};
use crate::scenario::Selection;
use crate::stage::Scene;
use crate::trace::Party;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Actor {
    /// A mirror's is its source.
    pub cluster: usize,
    pub part: Part,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Producer(Name),
    Admin,
    Consumer(Name),
    Mirror(Name),
    Broker(BrokerId),
    Controllers,
    Coordinator(Coordinator),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coordinator {
    Transaction,
    Group,
    Share,
}

/// The actors that stand together, and that fold into one stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Producers and the admin client.
    Writer,
    Reader,
    Mirror,
    Broker,
    /// Controllers and coordinators.
    Service,
}

impl Actor {
    /// One end of a message on a cluster's network.
    pub fn of(scene: Scene, cluster: usize, party: &Party) -> Option<Actor> {
        let part = match party {
            Party::Script => return None,
            Party::Client(name, _) | Party::MirrorAdmin(name) => return Actor::client(scene, name),
            Party::Admin => Part::Admin,
            Party::Broker(id) => Part::Broker(*id),
            Party::Controller => Part::Controllers,
            Party::TransactionCoordinator => Part::Coordinator(Coordinator::Transaction),
            Party::GroupCoordinator => Part::Coordinator(Coordinator::Group),
            Party::ShareCoordinator => Part::Coordinator(Coordinator::Share),
        };
        Some(Actor { cluster, part })
    }

    pub fn client(scene: Scene, name: &Name) -> Option<Actor> {
        scene.trace.clusters.iter().enumerate().find_map(|(cluster, states)| {
            let part = match &states[0] {
                state if state.mirrors.contains_key(name) => Part::Mirror,
                state if state.producers.contains_key(name) => Part::Producer,
                state if state.consumers.contains_key(name) => Part::Consumer,
                _ => return None,
            };
            Some(Actor { cluster, part: part(name.clone()) })
        })
    }

    /// The one in whose box a callout's target lies.
    pub fn holding(scene: Scene, target: &Target) -> Option<Actor> {
        let (cluster, state) = (target.cluster, scene.in_cluster(target.cluster).after);
        let part = match &target.subject {
            Subject::Clock | Subject::Cluster | Subject::Rack(_) => return None,
            Subject::Quorum => Part::Controllers,
            Subject::Admin => Part::Admin,
            Subject::Broker(id) | Subject::Replica(_, id) => Part::Broker(*id),
            Subject::Producer(name) => Part::Producer(name.clone()),
            Subject::Consumer(name) | Subject::Reader(name, _) => Part::Consumer(name.clone()),
            Subject::Mirror(name)
            | Subject::MirrorPartition(name, _)
            | Subject::Checkpoint(name, ..) => Part::Mirror(name.clone()),
            Subject::Group(group)
            | Subject::GroupPartition(group, _)
            | Subject::SharePartition(group, _) => {
                let mut consumers = state.consumers.iter();
                let (name, _) = consumers.find(|(_, view)| view.group.as_ref() == Some(group))?;
                Part::Consumer(name.clone())
            }
            Subject::Topic(topic) => {
                let (_, view) = state.partitions.iter().find(|(id, _)| id.topic == *topic)?;
                Part::Broker(view.leader.or(view.replicas.first().map(|first| first.broker))?)
            }
            Subject::Partition(id) | Subject::Record(id, _) | Subject::ShareRecord(_, id, _) => {
                let view = state.partition(id);
                Part::Broker(view.leader.or(view.replicas.first().map(|first| first.broker))?)
            }
        };
        Some(Actor { cluster, part })
    }

    pub fn kind(&self) -> Kind {
        match self.part {
            Part::Producer(_) | Part::Admin => Kind::Writer,
            Part::Consumer(_) => Kind::Reader,
            Part::Mirror(_) => Kind::Mirror,
            Part::Broker(_) => Kind::Broker,
            Part::Controllers | Part::Coordinator(_) => Kind::Service,
        }
    }

    pub fn subject(&self) -> Option<Subject> {
        Some(match &self.part {
            Part::Producer(name) => Subject::Producer(name.clone()),
            Part::Admin => Subject::Admin,
            Part::Consumer(name) => Subject::Consumer(name.clone()),
            Part::Mirror(name) => Subject::Mirror(name.clone()),
            Part::Broker(id) => Subject::Broker(*id),
            Part::Controllers => Subject::Quorum,
            Part::Coordinator(_) => return None,
        })
    }

    pub fn broker(&self) -> Option<BrokerId> {
        if let Part::Broker(id) = self.part { Some(id) } else { None }
    }

    pub fn rack(&self) -> Option<&'static Name> {
        self.broker()?.rack()
    }

    /// A consumer's `group.id` when the run is over.
    pub fn group<'a>(&self, scene: Scene<'a>) -> Option<&'a Name> {
        let Part::Consumer(name) = &self.part else { return None };
        let scene = scene.in_cluster(self.cluster);
        // One that assigns itself only commits to its group, and is no member.
        let is_member = !matches!(scene.setup.client(name)?.selection, Selection::Assigned(_));
        scene.last().consumers.get(name)?.group.as_ref().filter(|_| is_member)
    }

    pub fn name(&self) -> String {
        match &self.part {
            Part::Producer(name) | Part::Consumer(name) | Part::Mirror(name) => name.to_string(),
            Part::Admin => "admin".to_owned(),
            Part::Broker(id) => id.to_string(),
            Part::Controllers => "controller".to_owned(),
            Part::Coordinator(Coordinator::Transaction) => "transaction coordinator".to_owned(),
            Part::Coordinator(Coordinator::Group) => "group coordinator".to_owned(),
            Part::Coordinator(Coordinator::Share) => "share coordinator".to_owned(),
        }
    }
}
