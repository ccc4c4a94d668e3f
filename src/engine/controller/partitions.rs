//! Changes to partitions: those that leaders and admins ask for, and the periodic elections.

use std::rc::Rc;

use super::Controller;
use super::elections::{self, ElectionPolicy, Rules};
use crate::engine::metadata::Registration;
use crate::engine::runtime::{Alarm, Context, Countdown};
use crate::kafka::Name;
use crate::kafka::settings::Setting;
use crate::kafka::{BrokerId, Election, ErrorCode, PartitionId};
use crate::small::SmallSet;
use crate::trace::TimerKind;
use crate::trace::event::{Grounds, PartitionEvent};

impl Controller {
    pub(super) fn partitions_where(
        &self,
        wanted: impl Fn(&Registration) -> bool,
    ) -> Vec<PartitionId> {
        self.image
            .partitions()
            .filter(|(_, partition)| wanted(partition))
            .map(|(id, _)| id)
            .collect()
    }

    /// What an edit would lead to, unless that is nothing new.
    fn outcome(
        &self,
        cx: &Context,
        id: &PartitionId,
        policy: ElectionPolicy,
        edit: impl FnOnce(&mut Registration),
    ) -> Option<(Registration, Option<Grounds>)> {
        let (topic, old) = (self.image.topics.get(&id.topic)?, self.image.partition(id)?);
        let mut new = Registration::clone(old);
        edit(&mut new);
        // A replica in a directory that its broker lacks may join the ISR, but not lead.
        let is_unplaced = |broker: &BrokerId| {
            !old.isr.contains(broker)
                && self.unplaced.get(broker).is_some_and(|until| cx.now() < *until)
        };
        let unplaced = SmallSet::from_iter(new.isr.iter().copied().filter(is_unplaced));
        let rules = Rules {
            election: match policy {
                ElectionPolicy::AsConfigured => {
                    topic.config.unclean_election.then_some(Election::Unclean)
                }
                ElectionPolicy::Clean => None,
                ElectionPolicy::Asked(election) => Some(election),
            },
            min_isr: topic.config.min_isr.min(topic.replication_factor()),
            has_elr: cx.setup.cluster.elr,
            is_fenced: &|broker| !self.image.is_active(broker) || unplaced.contains(broker),
        };
        let grounds = elections::settle(old, &mut new, &rules);
        (new != **old).then_some((new, grounds))
    }

    /// Edits a partition, holds the election that goes with that, and tells whether anything changed.
    pub(super) fn change(
        &mut self,
        cx: &mut Context,
        id: &PartitionId,
        policy: ElectionPolicy,
        edit: impl FnOnce(&mut Registration),
    ) -> bool {
        let Some((mut new, grounds)) = self.outcome(cx, id, policy, edit) else { return false };
        let stored = &mut self.image.topics[&id.topic].partitions[&id.index];
        tell_change(cx, id, stored, &new, grounds);
        new.version += 1;
        *stored = Rc::new(new);
        self.image.version += 1;
        true
    }

    pub(super) fn alter_isr(
        &mut self,
        cx: &mut Context,
        id: &PartitionId,
        known: (u32, u32),
        isr: &SmallSet<BrokerId>,
    ) -> Result<(), ErrorCode> {
        let current = self
            .image
            .partition(id)
            .map(|partition| (self.image.topic_id(&id.topic), partition.version));
        if current != Some(known) || !isr.iter().all(|broker| self.image.is_active(broker)) {
            return Err(ErrorCode::InvalidUpdateVersion);
        }
        self.change(cx, id, ElectionPolicy::AsConfigured, |partition| {
            partition.isr.clone_from(isr)
        });
        Ok(())
    }

    pub(super) fn elect(
        &mut self,
        cx: &mut Context,
        id: &PartitionId,
        election: Election,
    ) -> Result<(), ErrorCode> {
        let partition = self.image.partition(id).ok_or(ErrorCode::UnknownTopicOrPartition)?;
        match election {
            _ if !needs(partition, election) => Err(ErrorCode::ElectionNotNeeded),
            _ if self.change(cx, id, ElectionPolicy::Asked(election), |_| {}) => Ok(()),
            Election::Preferred => Err(ErrorCode::PreferredLeaderNotAvailable),
            Election::Unclean => Err(ErrorCode::EligibleLeadersNotAvailable),
        }
    }

    /// Leaves out the partitions that need none, and gives the first failure.
    pub(super) fn elect_all(
        &mut self,
        cx: &mut Context,
        topic: &Name,
        election: Election,
    ) -> Result<(), ErrorCode> {
        let partitions = self
            .image
            .topics
            .get(topic)
            .ok_or(ErrorCode::UnknownTopicOrPartition)?
            .partitions(topic);
        let needy = partitions.filter(|(_, partition)| needs(partition, election));
        let needy = Vec::from_iter(needy.map(|(id, _)| id));
        let results = needy.iter().map(|id| self.elect(cx, id, election));
        results.reduce(Result::and).unwrap_or(Err(ErrorCode::ElectionNotNeeded))
    }

    pub(super) fn reassign(
        &mut self,
        cx: &mut Context,
        id: &PartitionId,
        target: &[BrokerId],
    ) -> Result<(), ErrorCode> {
        let old = self.image.partition(id).ok_or(ErrorCode::UnknownTopicOrPartition)?;
        if target.iter().any(|broker| self.image.unknown.contains(broker)) {
            return Err(ErrorCode::InvalidReplicaAssignment);
        }
        let [from, to] =
            [&old.replicas[..], target].map(|brokers| SmallSet::from_iter(brokers.iter().copied()));
        let edit = |partition: &mut Registration| {
            let (adding, removing) = (&to - &from, &from - &to);
            partition.replicas = target.iter().chain(&removing).copied().collect();
            // Of a move that is under way, Kafka keeps each list that the new one leaves empty.
            for (list, new) in
                [(&mut partition.adding, adding), (&mut partition.removing, removing)]
            {
                if !new.is_empty() {
                    *list = new;
                }
            }
        };
        // The ELR can name a former replica, and Kafka trips over electing one that has no log yet.
        let leader =
            self.outcome(cx, id, ElectionPolicy::Clean, edit).and_then(|(new, _)| new.leader);
        if leader.is_some_and(|leader| !from.contains(&leader)) {
            return Err(ErrorCode::UnknownServerError);
        }
        self.change(cx, id, ElectionPolicy::Clean, edit);
        Ok(())
    }

    /// The partitions whose leader a periodic election of this kind would change.
    fn ripe(&self, cx: &Context, election: Election) -> Vec<PartitionId> {
        let is_allowed = |id: &PartitionId| match election {
            Election::Preferred => {
                cx.setup.cluster.settings.flag(Setting::AutoLeaderRebalanceEnable)
            }
            Election::Unclean => self.image.topics[&id.topic].config.unclean_election,
        };
        let mut needy = self.partitions_where(|partition| needs(partition, election));
        needy.retain(|id| {
            is_allowed(id)
                && self.outcome(cx, id, ElectionPolicy::Asked(election), |_| {}).is_some()
        });
        needy
    }

    pub(super) fn schedule_elections(&mut self, cx: &mut Context) {
        for election in [Election::Preferred, Election::Unclean] {
            if !self.scheduled.contains_key(&election) && !self.ripe(cx, election).is_empty() {
                let every = cx.setup.cluster.settings.duration(period(election));
                let due =
                    cx.chance.turn_after(period(election), cx.now(), self.quorum.since, every);
                self.scheduled.insert(election, due);
                cx.after(due - cx.now(), Alarm::Elections(election));
            }
        }
    }

    pub(super) fn election_timers(&self, cx: &Context) -> impl Iterator<Item = Countdown> {
        let ripe =
            self.scheduled.iter().filter(|(election, _)| !self.ripe(cx, **election).is_empty());
        ripe.map(|(election, due)| {
            let (kind, setting) = (TimerKind::LeaderElection(*election), period(*election));
            Countdown::until(*due, kind, setting, cx.setup.cluster.settings.duration(setting))
        })
    }

    pub(super) fn hold_elections(&mut self, cx: &mut Context, election: Election) {
        if self.scheduled.get(&election) != Some(&cx.now()) {
            return;
        }
        self.scheduled.remove(&election);
        for id in
            self.ripe(cx, election).iter().filter(|_| self.quorum.can_decide()).collect::<Vec<_>>()
        {
            cx.fire(TimerKind::LeaderElection(election));
            cx.tell(PartitionEvent::RunsPeriodicElection(id.clone(), election));
            self.change(cx, id, ElectionPolicy::Asked(election), |_| {});
        }
    }
}

fn period(election: Election) -> Setting {
    match election {
        Election::Preferred => Setting::LeaderImbalanceCheckIntervalSeconds,
        Election::Unclean => Setting::UncleanLeaderElectionIntervalMs,
    }
}

fn needs(partition: &Registration, election: Election) -> bool {
    match election {
        Election::Preferred => partition.leader != partition.replicas.first().copied(),
        Election::Unclean => partition.leader.is_none(),
    }
}

fn tell_change(
    cx: &mut Context,
    id: &PartitionId,
    old: &Registration,
    new: &Registration,
    grounds: Option<Grounds>,
) {
    let list = |brokers: &SmallSet<BrokerId>| brokers.iter().copied().collect();
    if new.replicas != old.replicas {
        cx.tell(PartitionEvent::Assigns {
            partition: id.clone(),
            replicas: new.replicas.iter().copied().collect(),
            is_moving: !new.adding.is_empty() || !new.removing.is_empty(),
        });
    }
    if new.isr != old.isr || new.elr != old.elr {
        let elr = (new.elr != old.elr).then(|| list(&new.elr));
        cx.tell(PartitionEvent::StoresIsr { partition: id.clone(), isr: list(&new.isr), elr });
    }
    if new.leader != old.leader {
        let (partition, epoch) = (id.clone(), new.leader_epoch);
        cx.tell(match new.leader.zip(grounds) {
            Some((leader, grounds)) => PartitionEvent::Elects { partition, leader, epoch, grounds },
            None => PartitionEvent::FindsNoLeader(partition),
        });
    }
}
