//! Keeps a scene's batches in step with edits, and tells painters what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Batch, Instance, Placement, Scene};
use crate::data::Reuse;
use crate::document::NodeId;
use crate::{Cache, Color, Hint, Mesh, Painter};

/// Where an instance gets its mesh or painter. Batches go by this, so they last through edits upstream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Unset,
    Node {
        order: u64,
        output: u32,
        id: NodeId,
    },
    /// A value set in the property itself, by its identity.
    Given(u64),
}

/// The sources of a batch's mesh and painter.
type BatchKey = [Source; 2];

#[derive(Default)]
pub(crate) struct Stage {
    scene: Scene,
    members: FxHashMap<NodeId, Member>,
    /// The chunks of each batch that changed since the last `finish`.
    changed: BTreeMap<BatchKey, BTreeSet<usize>>,
    /// How many placements of each batch were set since it was last sorted.
    disorder: BTreeMap<Arc<BatchKey>, usize>,
}

struct Member {
    /// Shared with `disorder`.
    batch: Arc<BatchKey>,
    /// Where each copy is in the batch.
    slots: SmallVec<[u32; 2]>,
}

impl Stage {
    /// Shows `instance` in place of whatever `node` showed before.
    pub fn place(
        &mut self,
        node: NodeId,
        instance: Option<&Instance>,
        key: BatchKey,
        default: Option<&Painter>,
        cache: &Cache,
    ) {
        let instance = instance.filter(|instance| !instance.mesh.is_empty());
        let copies = instance.map_or(0, |instance| instance.copies().len());
        if self.members.get(&node).is_some_and(|member| *member.batch != key || member.slots.len() != copies)
        {
            self.withdraw(node);
        }
        let Some(instance) = instance.filter(|_| copies > 0) else { return };

        let painter_node = if let Source::Node { id, .. } = key[1] { Some(id) } else { None };
        let batch = Arc::make_mut(
            self.scene.batches.entry(key).or_insert_with(|| Arc::new(Batch::new(painter_node))),
        );
        let changed = self.changed.entry(key).or_default();
        show(batch, &instance.mesh, instance.painter.as_ref().or(default), cache);

        let disorder = self.disorder.entry(key.into());
        let member = self
            .members
            .entry(node)
            .or_insert_with(|| Member { batch: disorder.key().clone(), slots: SmallVec::new() });
        let (color, mut moved) = (instance.color.unwrap_or(Color::UNSET), 0);
        for (copy, matrix) in instance.copies().enumerate() {
            let placement = Placement {
                matrix,
                color,
                uniforms: instance.uniforms.clone(),
                node,
                copy: copy as u32,
                mirrored: matrix.matrix3.determinant() < 0.0,
            };
            if let Some(&slot) = member.slots.get(copy) {
                moved += usize::from(batch.set(slot as usize, placement));
            } else {
                member.slots.push(batch.count() as u32);
                batch.push(placement);
                moved += 1;
            }
            changed.insert(Batch::chunk_of(member.slots[copy] as usize));
        }
        *disorder.or_default() += moved;
    }

    /// The scene, with all that was placed.
    pub fn finish(&mut self, cache: &Cache, time: f64) -> &Scene {
        for (key, changed) in std::mem::take(&mut self.changed) {
            let batch = Arc::make_mut(self.scene.batches.get_mut(&key).expect("a batch stays until here"));
            let disorder = self.disorder.entry(key.into()).or_default();
            if batch.count() == 0 {
                notify(batch, Hint::DELETED);
                self.scene.batches.remove(&key);
                self.disorder.remove(&key);
            } else if 2 * *disorder > batch.count() && batch.sort() {
                // Sorting only after so many edits keeps its cost per edit logarithmic.
                *disorder = 0;
                batch.refit(0..batch.chunks().len());
                for (slot, placement) in batch.placements().enumerate() {
                    *slot_of(&mut self.members, placement) = slot as u32;
                }
            } else {
                batch.refit(changed.into_iter());
            }
        }
        (self.scene.cache, self.scene.time) = (cache.clone(), time);
        &self.scene
    }

    /// Fills each of the node's slots with the batch's last placement.
    fn withdraw(&mut self, node: NodeId) {
        let Some(Member { batch: key, mut slots }) = self.members.remove(&node) else { return };
        let batch = Arc::make_mut(self.scene.batches.get_mut(&*key).expect("a member has a batch"));
        let changed = self.changed.entry(*key).or_default();
        *self.disorder.entry(key).or_default() += slots.len();
        // From the highest down, the last placement is never another of this node's.
        slots.sort_unstable();
        for slot in slots.into_iter().rev() {
            let last = batch.pop().expect("a slot holds a placement");
            if (slot as usize) < batch.count() {
                *slot_of(&mut self.members, &last) = slot;
                batch.set(slot as usize, last);
            }
            changed.extend([slot as usize, batch.count()].map(Batch::chunk_of));
        }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.scene.batches().for_each(|batch| notify(batch, Hint::DELETED));
    }
}

fn slot_of<'a>(members: &'a mut FxHashMap<NodeId, Member>, placement: &Placement) -> &'a mut u32 {
    &mut members.get_mut(&placement.node).expect("a placement has a member").slots[placement.copy as usize]
}

/// Every instance of a batch arrives with the same new mesh and painter, and the first brings them in.
fn show(batch: &mut Batch, mesh: &Mesh, painter: Option<&Painter>, cache: &Cache) {
    if batch.painter.as_ref() != painter {
        notify(batch, Hint::DELETED);
        batch.painter = painter.cloned();
    } else if !batch.mesh.is(mesh) {
        notify(batch, Hint::between(&batch.mesh, mesh));
    }
    if !batch.mesh.is(mesh) {
        (batch.mesh, batch.mesh_bounds) = (mesh.clone(), cache.bounds(mesh));
    }
}

fn notify(batch: &Batch, hint: Hint) {
    if let Some(painter) = &batch.painter {
        // The panic was printed, and a painter that failed to tidy up can still draw.
        let _ = crate::guarded(|| {
            painter.mesh_changed(&batch.mesh, hint);
            Ok(())
        });
    }
}
