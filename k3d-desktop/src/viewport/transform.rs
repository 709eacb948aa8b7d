//! Moving, turning and scaling the selection with the mouse.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use egui::{Id, InputState, Key, Pos2};
use k3d_core::glam::DMat3;
use k3d_core::prelude::*;
use k3d_core::scene::{angles_of, rotation_of};
use k3d_core::{Document, NodeId, props, words};

use super::lens::Lens;
use super::modal::{Entry, Verdict, snapped};
use crate::Editor;
use crate::editor::animation::{assign, read};
use crate::editor::modelling::Site;
use crate::editor::wiring::{mesh_of, parent_of, users};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Move,
    Rotate,
    Scale,
}

/// The axes of the world that a motion keeps to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    Free,
    Along(usize),
    Across(usize),
}

pub struct Transform {
    motion: Motion,
    pub constraint: Constraint,
    pub pivot: DVec3,
    start: Pos2,
    /// How far the cursor has gone round the pivot, over any number of turns.
    wound: f64,
    entry: Entry,
    subjects: Vec<Subject>,
    applied: Change,
    pub caption: String,
}

/// In the world, about the pivot.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Move(DVec3),
    Rotate(DVec3, f64),
    Scale(DVec3),
}

enum Subject {
    Instance { id: NodeId, parent: DAffine3, position: DVec3, angles: DVec3, scale: DVec3 },
    Points { tweak: Tweak, matrix: DAffine3, starts: Vec<(u32, DVec3)>, offsets: BTreeMap<u32, DVec3> },
}

/// A `TweakPoints` node, which is made only once something moves.
enum Tweak {
    Node(NodeId),
    Due(Site),
}

const NOTHING: Change = Change::Move(DVec3::ZERO);

impl Transform {
    pub fn start(editor: &mut Editor, motion: Motion, constraint: Constraint, start: Pos2) -> Result<Self> {
        editor.catch_up()?;
        editor.end_gesture();
        let (_, pivot) = editor.selection_extent().context("select something first")?;
        let subjects =
            if editor.selection().mode == Component::Node { instances(editor) } else { points(editor) }?;
        let (entry, caption) = Default::default();
        Ok(Self { motion, constraint, pivot, start, wound: 0.0, entry, subjects, applied: NOTHING, caption })
    }

    pub fn update(&mut self, editor: &mut Editor, lens: &Lens, input: &InputState, snaps: bool) -> Verdict {
        let (gesture, mut verdict) = (Id::new("transform"), self.entry.read(input));
        for (axis, _) in
            [Key::X, Key::Y, Key::Z].into_iter().enumerate().filter(|&(_, key)| input.key_pressed(key))
        {
            let asked =
                if input.modifiers.shift { Constraint::Across(axis) } else { Constraint::Along(axis) };
            self.constraint = if self.constraint == asked { Constraint::Free } else { asked };
        }
        let change = self.change(lens, input.pointer.latest_pos().unwrap_or(self.start), snaps);
        let is_still = self.applied == NOTHING && change.matrix(self.pivot) == DAffine3::IDENTITY;
        if change != self.applied && !is_still && verdict != Verdict::CallOff {
            let apply = |doc: &mut Document| {
                self.subjects.iter_mut().try_for_each(|one| one.apply(doc, change, self.pivot))
            };
            verdict = editor.edit_in(gesture, apply).map_or(Verdict::CallOff, |()| verdict);
            self.applied = change;
        }
        if verdict == Verdict::CallOff {
            editor.call_off(gesture);
        }
        let parts = |vector: DVec3| vector.to_array().map(|part| words::rounded(part, 5)).join(", ");
        self.caption = match change {
            Change::Move(step) => format!("Move {}", parts(step)),
            Change::Rotate(_, angle) => format!("Rotate {}°", words::rounded(angle.to_degrees(), 5)),
            Change::Scale(factors) => format!("Scale {}", parts(factors)),
        } + "      X, Y, Z: axis    Shift: plane    Ctrl: snap    type a number    Esc: cancel";
        verdict
    }

    fn change(&mut self, lens: &Lens, cursor: Pos2, snaps: bool) -> Change {
        let (pivot, typed) = (self.pivot, self.entry.numbers());
        let centre = lens.place(pivot).unwrap_or(self.start);
        let (from, to) = (self.start - centre, cursor - centre);
        let (axis, free) = match self.constraint {
            Constraint::Free => (lens.back(), DVec3::ONE),
            Constraint::Along(axis) => (DVec3::AXES[axis], DVec3::AXES[axis]),
            Constraint::Across(axis) => (DVec3::AXES[axis], 1.0 - DVec3::AXES[axis]),
        };
        // Typed numbers go to the free axes in turn.
        let spread = |rest: f64| {
            let mut numbers = typed.iter().copied();
            free.map(|is_free| numbers.by_ref().take(is_free as usize).next().unwrap_or(rest))
        };
        match self.motion {
            Motion::Move if !typed.is_empty() => Change::Move(spread(0.0)),
            Motion::Move => {
                let dragged = match self.constraint {
                    Constraint::Along(_) => axis * lens.along([self.start, cursor], pivot, axis),
                    _ => (lens.on_plane(cursor, pivot, axis) - lens.on_plane(self.start, pivot, axis)) * free,
                };
                Change::Move(dragged.map(|part| snapped(part, lens.round_length(pivot), snaps)))
            }
            Motion::Rotate => {
                self.wound += (f64::from(from.angle() - to.angle()) - self.wound + PI).rem_euclid(TAU) - PI;
                let degrees = self.wound.to_degrees() * axis.dot(lens.viewpoint.towards_eye(pivot)).signum();
                Change::Rotate(
                    axis,
                    typed.first().copied().unwrap_or(snapped(degrees, 5.0, snaps)).to_radians(),
                )
            }
            Motion::Scale if typed.len() > 1 => Change::Scale(spread(1.0)),
            Motion::Scale => {
                // From right on the pivot, the ratio would be wild.
                let dragged = f64::from(1.0 + (to.length() - from.length()) / from.length().max(40.0));
                let factor = typed.first().copied().unwrap_or(snapped(dragged, 0.1, snaps));
                Change::Scale(free.map(|is_free| if is_free > 0.0 { factor } else { 1.0 }))
            }
        }
    }
}

impl Change {
    fn matrix(self, pivot: DVec3) -> DAffine3 {
        let linear = match self {
            Self::Move(step) => return DAffine3::from_translation(step),
            Self::Rotate(axis, angle) => DMat3::from_axis_angle(axis, angle),
            Self::Scale(factors) => DMat3::from_diagonal(factors),
        };
        DAffine3::from_mat3_translation(linear, pivot - linear * pivot)
    }

    /// How far it takes a point, in the coordinates that `matrix` takes to the world's.
    fn offset(self, pivot: DVec3, matrix: &DAffine3) -> impl Fn(DVec3) -> DVec3 {
        let (linear, back) = (self.matrix(pivot).matrix3 - DMat3::IDENTITY, matrix.matrix3.inverse());
        move |point| {
            back * if let Self::Move(step) = self {
                step
            } else {
                linear * (matrix.transform_point3(point) - pivot)
            }
        }
    }
}

impl Subject {
    fn apply(&mut self, doc: &mut Document, change: Change, pivot: DVec3) -> Result<()> {
        match self {
            &mut Self::Instance { id, parent, position, angles, scale } => {
                let (mut new_angles, mut new_scale) = (angles, scale);
                match change {
                    Change::Move(_) => {}
                    Change::Rotate(axis, angle) => {
                        let axis = (parent.matrix3.inverse() * axis).normalize()
                            * parent.matrix3.determinant().signum();
                        new_angles = angles_of(DQuat::from_axis_angle(axis, angle) * rotation_of(angles));
                    }
                    Change::Scale(factors) => {
                        let own = DVec3::AXES
                            .map(|axis| (parent.matrix3 * (rotation_of(angles) * axis)).normalize());
                        let stretch =
                            |axis: DVec3| (axis * factors).length().copysign(axis.dot(axis * factors));
                        new_scale *= DVec3::from_array(own.map(stretch));
                    }
                }
                let new_position = position + change.offset(pivot, &parent)(position);
                let edits = [
                    ("position", position, new_position),
                    ("rotation", angles, new_angles),
                    ("scale", scale, new_scale),
                ];
                for (property, old, new) in edits {
                    // A property that something drives is no obstacle until it has to change.
                    let is_driven = doc[id].link_into(property).is_some();
                    if new != old || (!is_driven && doc[id].stored(property).is_some()) {
                        assign(doc, id, property, new.into())?;
                    }
                }
                Ok(())
            }
            Self::Points { tweak, matrix, starts, offsets } => {
                let id = match tweak {
                    Tweak::Node(id) => *id,
                    Tweak::Due(site) => site.insert(doc, "TweakPoints", props! {})?,
                };
                *tweak = Tweak::Node(id);
                let (mut offsets, offset) = (offsets.clone(), change.offset(pivot, matrix));
                starts.iter().for_each(|&(point, start)| *offsets.entry(point).or_default() += offset(start));
                let (points, offsets): (Vec<u32>, Vec<DVec3>) = offsets.into_iter().unzip();
                doc.set(id, "points", points)?;
                doc.set(id, "offsets", offsets)
            }
        }
    }
}

fn instances(editor: &Editor) -> Result<Vec<Subject>> {
    let (doc, picked) = (editor.doc(), &editor.selection().picked);
    let ancestors = |id| std::iter::successors(parent_of(doc, id), |&parent| parent_of(doc, parent));
    let subject = |&id: &NodeId| {
        let parent =
            parent_of(doc, id).and_then(|parent| editor.instance(parent)).map(|parent| parent.matrix);
        let (position, angles, scale) =
            (read(doc, id, "position")?, read(doc, id, "rotation")?, read(doc, id, "scale")?);
        Ok(Subject::Instance { id, parent: parent.unwrap_or_default(), position, angles, scale })
    };
    // A child moves with its parent already.
    picked
        .keys()
        .filter(|&&id| !ancestors(id).any(|other| picked.contains_key(&other)))
        .map(subject)
        .collect()
}

fn points(editor: &Editor) -> Result<Vec<Subject>> {
    let (doc, mut subjects, mut sources) = (editor.doc(), Vec::new(), std::collections::BTreeSet::new());
    for (instance, mesh, points) in editor.selected.points(doc.cache()) {
        let Some(last) = mesh_of(doc, instance).filter(|&last| sources.insert(last)) else { continue };
        let (node, site) = (&doc[last.node], editor.site_of(instance)?);
        let goes_on = node.type_name() == "TweakPoints"
            && !node.notes().bypassed
            && node.warnings().is_empty()
            && node.links().count() == 1
            && users(doc, last).len() == site.user_count();
        let (mut offsets, mut tweak) = (BTreeMap::new(), Tweak::Due(site));
        if goes_on {
            let moved = read::<Vec<u32>>(doc, last.node, "points")?.into_iter();
            for (point, offset) in moved.zip(read::<Vec<DVec3>>(doc, last.node, "offsets")?) {
                *offsets.entry(point).or_default() += offset;
            }
            tweak = Tweak::Node(last.node);
        }
        let starts = points.into_iter().map(|point| (point, mesh.points()[point as usize])).collect();
        subjects.push(Subject::Points { tweak, matrix: editor.matrix_of(instance), starts, offsets });
    }
    Ok(subjects)
}
