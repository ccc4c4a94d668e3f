//! The key to the map's shapes.

use super::board::{around, rect};
use super::pen::Sign;
use super::roles::Role;
use super::{arrows, services, stacks, tears};
use crate::stage::drawing::{Canvas, Glyph};
use crate::stage::legend::{Entry, entry};

const LINE: [(i32, i32); 2] = [(0, 22), (59, 22)];

pub fn entries() -> Vec<Entry> {
    let stopped = |glyph, tone: &str| {
        let class = format!("hop trip {tone}");
        move |canvas: &mut Canvas| {
            canvas.group(&class, |canvas| {
                arrows::line(canvas, &LINE, false, Some(((0, (34, 22)), glyph)))
            })
        }
    };
    vec![
        entry("Request", "solid; a record rides on it", |canvas| {
            canvas.group("hop trip", |canvas| {
                arrows::line(canvas, &LINE, false, None);
                arrows::rider(canvas, around((26, 22), 38, 18), "book");
            })
        }),
        entry("Answer", "dashed; numbered in order", |canvas| {
            canvas.group("hop trip", |canvas| {
                arrows::line(canvas, &[LINE[1], LINE[0]], true, None);
                arrows::disc(canvas, (42, 22), 2);
            })
        }),
        entry("Held", "stops at a gate", stopped(Glyph::Paused, "open")),
        entry("Lost", "stops at a cross", stopped(Glyph::Cross, "loss")),
        entry("Network cut", "the cluster tears", |canvas| {
            canvas.rounded("plate", rect(0, 2, 60, 40), 5);
            canvas.group("cut loss", |canvas| {
                tears::gap(canvas, &[(0, 15), (60, 15)], &[(0, 29), (60, 29)])
            });
        }),
        role("Leader", "solid diamond", Role::Leader),
        role("In sync", "dot", Role::InSync),
        role("Out of sync", "dashed ring", Role::OutOfSync),
        role("Thinks it leads", "hollow diamond", Role::Deposed),
        role("Down", "dashed, with a cross", Role::Down),
        entry("Log length", "a pip for each record", |canvas| canvas.path("pips", "M3 22h54")),
        entry("Controllers", "the active one is solid", |canvas| {
            services::seat(canvas, (15, 22), 12, 1, &Sign::new(Glyph::Star, "leader", ""));
            services::seat(canvas, (45, 22), 12, 2, &Sign::new(Glyph::Cross, "loss", ""));
        }),
        entry("Coordinator", "of groups or of transactions", |canvas| {
            canvas.group("node", |canvas| canvas.rounded("body", rect(0, 10, 60, 24), 12));
            canvas.glyph(Glyph::Coordinator, (24, 16));
        }),
        entry("Folded", "a stack with a count", |canvas| {
            stacks::back(canvas, rect(0, 10, 60, 26), 10);
            canvas.group("node", |canvas| canvas.rounded("body", rect(0, 10, 57, 26), 10));
            canvas.text("name middle", (28, 27), "6 more");
        }),
    ]
}

fn role(name: &'static str, look: &'static str, role: Role) -> Entry {
    let sign = role.sign(0);
    entry(name, look, |canvas| {
        canvas.group(if role == Role::Down { "node down" } else { "node" }, |canvas| {
            canvas.rect("body", rect(0, 8, 60, 28));
            sign.glyph.into_iter().for_each(|glyph| canvas.toned_glyph(sign.tone, glyph, (24, 16)));
        })
    })
}
