//! The order in which a draw's vertices and primitives go to the renderer.

use k3d_core::cache::Key;
use k3d_core::data::{Reuse, Shared};
use k3d_core::geometry::{self, ClusterBounds, MortonOrder, NormalCone, TriangleLanes};
use k3d_core::paint::{Frame, Recorded, Shape};
use k3d_core::prelude::*;

/// That of the vertices, unless it is their own.
pub type Order<'a> = Option<&'a Shared<MortonOrder>>;

/// A draw's vertices in spatial order, which clusters are cut from and which makes fetching them local.
///
/// Any order is correct, so it is filed under topology and outlasts moves of the points. All draws on a
/// mesh's own points share one, and so share their buffers. It does break ties of depth, so a film has its own.
pub fn vertex_order(recorded: &Recorded, frame: &Frame, cache: &Cache) -> Shared<MortonOrder> {
    let Recorded { draw, mesh, .. } = recorded;
    let topology =
        if is_on_face_points(recorded) { Some(mesh.faces().corners()) } else { draw.indices.as_ref() };
    let outlasts_moves = topology.is_some() && frame.occasion.has_memory();
    let key = Key::new::<MortonOrder>().with(topology).with((!outlasts_moves).then_some(&draw.positions));
    cache.get_or_build(&key.with(draw.positions.len()), || Shared::new(MortonOrder::of(&draw.positions)))
}

pub fn is_on_face_points(Recorded { draw, mesh, .. }: &Recorded) -> bool {
    draw.positions.is(mesh.points()) && !mesh.faces().is_empty()
}

pub fn arranged<T: Copy + Sync, U: Send>(
    values: &[T],
    order: Order,
    convert: impl Fn(T) -> U + Sync,
) -> Array<U> {
    parallel::tabulate(values.len(), |place| convert(values[order.map_or(place, |order| order.index(place))]))
        .into()
}

/// A draw's positions, from its origin.
pub fn positions(Recorded { draw, origin, .. }: &Recorded, order: Order) -> Array<Vec3> {
    arranged(&draw.positions, order, |at| (at - origin).as_vec3())
}

/// The origin moves with the mesh's points, so [`positions`] go with them.
pub fn positions_key<'a>(Recorded { draw, mesh, origin, .. }: &'a Recorded, order: Order<'a>) -> Key<'a> {
    Key::new::<DVec3>().with(&draw.positions).with(mesh.points()).with(*origin).with(order)
}

/// The places of the vertices of `primitives`, or else of all in turn.
pub fn indices(draw: &Draw, primitives: Option<&Array<u32>>, order: &MortonOrder) -> Array<u32> {
    fn of_size<const SIZE: usize>(draw: &Draw, primitives: Option<&[u32]>, places: &[u32]) -> Vec<u32> {
        let own = draw.indices.as_deref();
        let vertices = move |place: usize| {
            let first = SIZE * primitives.map_or(place, |all| all[place] as usize);
            std::array::from_fn::<_, SIZE, _>(|end| {
                places[own.map_or(first + end, |all| all[first + end] as usize)]
            })
        };
        parallel::tabulate(draw.primitive_count(), vertices).into_flattened()
    }
    let of_shape = match draw.shape {
        Shape::Points => of_size::<1>,
        Shape::Lines => of_size::<2>,
        Shape::Triangles => of_size::<3>,
    };
    of_shape(draw, primitives.map(|all| &all[..]), &order.places()).into()
}

pub fn indices_key<'a>(draw: &'a Draw, primitives: Option<&'a Array<u32>>, order: Order<'a>) -> Key<'a> {
    Key::new::<u32>().with(draw.indices.as_ref()).with(primitives).with(order)
}

/// A large draw, laid out cluster by cluster.
pub struct Clusters {
    pub primitives: Ragged<u32>,
    pub positions: Array<Vec3>,
    /// Plain points need none, as they lie as their vertices do.
    pub indices: Option<Array<u32>>,
    pub bounds: Shared<ClusterBounds>,
}

impl Clusters {
    /// Each is `joined` of the smallest.
    pub fn of(recorded: &Recorded, order: &Shared<MortonOrder>, joined: usize, cache: &Cache) -> Self {
        let (draw, size) = (&recorded.draw, recorded.draw.shape as usize);
        let smallest = cache.get(geometry::clusters, (draw.indices.as_ref(), size, order));
        let primitives = Ragged::new(cache.get(join, (&smallest, joined)), smallest.values().clone());
        let positions =
            cache.get_or_build(&positions_key(recorded, Some(order)), || positions(recorded, Some(order)));
        let indices = (draw.indices.is_some() || draw.shape != Shape::Points).then(|| {
            let primitives = Some(primitives.values());
            cache.get_or_build(&indices_key(draw, primitives, Some(order)), || {
                indices(draw, primitives, order)
            })
        });
        let bounds = cache.get(
            geometry::cluster_bounds,
            (primitives.offsets(), indices.as_ref(), size, &positions, recorded.origin),
        );
        Self { primitives, positions, indices, bounds }
    }

    /// That of one cluster of triangles. It is worked out in `room` the first time.
    pub fn cone(&self, cluster: usize, room: &mut Vec<TriangleLanes>) -> &NormalCone {
        self.bounds.cones[cluster].get_or_init(|| {
            let all = self.indices.as_deref().expect("triangles have indices").as_chunks().0;
            let own =
                TriangleLanes::gather(room, &all[self.primitives.offsets().range(cluster)], &self.positions);
            NormalCone::of(own, &self.bounds.tree.leaves()[cluster])
        })
    }
}

/// The offsets that make one row of each `count` of `rows`.
fn join(rows: &Ragged<u32>, count: usize) -> Offsets {
    let start = |row: usize| rows.offsets().start(row.min(rows.len()));
    Offsets::from_sizes((0..rows.len()).step_by(count).map(|first| start(first + count) - start(first)))
}
