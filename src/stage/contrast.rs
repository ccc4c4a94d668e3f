//! Two steps side by side: what differs between them, ringed in their pictures and listed.

use serde::Serialize;

use super::changes::field_label;
use super::differences::{self, Difference};
use super::drawing::{Canvas, Place, spot};
use super::{Scene, Venue};
use crate::check::Judgement;
use crate::kafka::{Aspect, Field, Invariant, Query, Target, Verdict};
use crate::scenario::{Assertion, Lead};

/// More would mark nothing.
const MOST_RINGS: usize = 4;
const MOST_ROWS: usize = 40;

#[derive(Serialize)]
pub struct Contrast {
    pictures: [Sizes; 2],
    /// The weightiest first.
    rows: Vec<Row>,
    /// What both steps changed in the same way.
    same: Vec<String>,
}

#[derive(Serialize)]
struct Sizes {
    wide_html: String,
    narrow_html: String,
}

#[derive(Serialize)]
struct Row {
    label: String,
    values: [String; 2],
    /// The verdicts, in a row about a belief.
    verdicts: [String; 2],
}

impl Contrast {
    /// Both pictures, as for a phone.
    pub fn into_narrow(self) -> [String; 2] {
        self.pictures.map(|sizes| sizes.narrow_html)
    }

    /// Both get the same kind of picture.
    pub fn of(scenes: [Scene; 2]) -> Contrast {
        let [left, right] = scenes;
        let lead = if right.step.pointer.is_some() { right.lead() } else { left.lead() };
        let mut fields = differences::between((left.trace, left.step), (right.trace, right.step));
        // A producer's epoch comes with a setting, and says nothing unless the story is about it.
        let is_telling = |query: &Query| {
            query.field != Field::Epoch
                || scenes.iter().any(|it| it.distance_to_claim(query).is_some())
        };
        fields.retain(|difference| difference.query.as_ref().is_some_and(is_telling));
        // What an author expects is what the story is about.
        fields.sort_by_cached_key(|difference| {
            let query = difference.query.as_ref();
            scenes
                .iter()
                .filter_map(|scene| scene.distance_to_claim(query?))
                .min()
                .unwrap_or(usize::MAX)
        });
        let pictures = scenes.map(|scene| scene.ringed(lead, &fields));
        let mut rows = beliefs(scenes);
        rows.splice(0..0, fields.iter().take(2).filter_map(row));
        rows.extend(fields.iter().skip(2).filter_map(row));
        rows.truncate(MOST_ROWS);
        let [own, other] = scenes.map(Scene::changes);
        let same = own.iter().filter(|change| other.contains(change));
        let same = same.map(|change| format!("{} is {}", change.label, change.after.prose()));
        Contrast { pictures, rows, same: same.take(MOST_RINGS).collect() }
    }
}

fn row(Difference { was, now, query, .. }: &Difference) -> Option<Row> {
    let query = query.as_ref()?;
    let label = format!("{} {}", query.label(), field_label(query.field));
    Some(Row { label, values: [was.clone(), now.clone()], verdicts: Default::default() })
}

/// Those that only one of the two has broken.
fn beliefs(scenes: [Scene; 2]) -> Vec<Row> {
    let [left, right] = scenes.map(|scene| scene.memory.verdicts(scene.run, scene.trace));
    let row = |((invariant, own), (_, other)): (&(Invariant, Vec<_>), &(_, Vec<_>))| {
        let both: [&Judgement; 2] = [&own[scenes[0].index()], &other[scenes[1].index()]];
        let [one, two] = both.map(|judgement| judgement.verdict == Verdict::Broken);
        (one != two).then(|| Row {
            label: invariant.claim().to_owned(),
            values: both.map(|it| {
                if it.verdict == Verdict::Broken { it.why.clone() } else { String::new() }
            }),
            verdicts: both.map(|it| it.verdict.to_string()),
        })
    };
    left.iter().zip(right).filter_map(row).collect()
}

impl Scene<'_> {
    /// How many steps away the nearest `expect` of this field is.
    fn distance_to_claim(self, query: &Query) -> Option<usize> {
        let is_about = |claim: &Assertion| {
            matches!(
                claim,
                Assertion::Field(it)
                    if (&it.query.subject, it.query.field) == (&query.subject, query.field)
            )
        };
        let steps = self.run.steps.iter().enumerate();
        let claiming =
            steps.filter(|(_, step)| step.expectations.iter().any(|it| is_about(&it.assertion)));
        claiming.map(|(nth, _)| nth.abs_diff(self.index())).min()
    }

    fn ringed(self, lead: Lead, fields: &[Difference]) -> Sizes {
        let callout = self.callout();
        let target = |query: &Query| {
            let cluster = self.run.setups.iter().position(|setup| setup.name == query.cluster)?;
            Some(Target {
                cluster,
                subject: query.subject.clone(),
                aspect: Aspect::Field(query.field),
            })
        };
        let targets = Vec::from_iter(fields.iter().filter_map(|it| target(it.query.as_ref()?)));
        let [wide_html, narrow_html] = Venue::Embed.rooms().map(|room| {
            let drawing = self.draw(lead, room);
            let pointed = callout.target.as_ref().and_then(|it| spot::nearest(drawing.spots(), it));
            let mut rings = Vec::from_iter(pointed.map(Place::outline));
            let mut canvas = Canvas::default();
            let places = targets.iter().filter_map(|it| spot::find(drawing.spots(), it));
            // On the map, a point is only a place between two cells.
            for place in
                places.filter(|place| lead != Lead::Map || matches!(place, Place::Around(_)))
            {
                let area = place.outline();
                if rings.len() < MOST_RINGS && !rings.iter().any(|other| other.overlaps(area)) {
                    canvas.rounded("unlike", area, 5);
                    rings.push(area);
                }
            }
            drawing.svg_under(canvas)
        });
        Sizes { wide_html, narrow_html }
    }
}
