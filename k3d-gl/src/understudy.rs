//! Keeping the last painter that worked, so that a typing error in a shader does not empty the view.

use std::borrow::Cow;
use std::collections::BTreeMap;

use k3d_core::paint::PaintError;
use k3d_core::{NodeId, Painter, Scene};

#[derive(Default)]
pub struct Understudies(BTreeMap<NodeId, Role>);

struct Role {
    working: Painter,
    /// What the node gives now, if that is known to fail.
    failing: Option<(Painter, PaintError)>,
}

fn painters(scene: &Scene) -> BTreeMap<NodeId, &Painter> {
    scene.batches().filter_map(|batch| batch.painter_node().zip(batch.painter())).collect()
}

impl Understudies {
    /// `scene` with working painters in place of those that are known to fail.
    pub fn cast<'a>(&self, scene: &'a Scene) -> Cow<'a, Scene> {
        self.0.iter().fold(Cow::Borrowed(scene), |cast, (&node, Role { working, failing })| match failing {
            Some((failing, _)) if painters(scene).get(&node) == Some(&failing) => {
                Cow::Owned(cast.into_owned().with_painter(node, working))
            }
            _ => cast,
        })
    }

    /// Takes in how a frame of `scene` went, and says whether it would go better now.
    pub fn learn(&mut self, scene: &Scene, errors: &[PaintError]) -> bool {
        let (present, mut has_news) = (painters(scene), false);
        self.0.retain(|node, _| present.contains_key(node));
        for (node, painter) in present {
            let error = errors.iter().find(|error| error.painter == Some(node));
            match (self.0.get_mut(&node), error) {
                (Some(Role { failing: Some((known, _)), .. }), _) if known == painter => {}
                (Some(role), Some(error)) if role.working != *painter => {
                    (role.failing, has_news) = (Some((painter.clone(), error.clone())), true);
                }
                (_, Some(_)) => drop(self.0.remove(&node)),
                (_, None) => drop(self.0.insert(node, Role { working: painter.clone(), failing: None })),
            }
        }
        has_news
    }

    /// The failures that are being covered for.
    pub fn failures(&self) -> impl Iterator<Item = PaintError> {
        self.0.values().filter_map(|role| Some(role.failing.as_ref()?.1.clone()))
    }
}
