//! Gathering objects into one mesh.

use std::collections::BTreeMap;
use std::sync::Arc;

use k3d_core::data::NONE;
use k3d_core::geometry::normal_matrix;
use k3d_core::glam::DMat3;
use k3d_core::mesh::check_size;
use k3d_core::paint::{Image, glsl_variables};
use k3d_core::prelude::*;

use super::object::Object;
use super::primitive::Style;
use crate::columns::{Column, Columns, Finisher, Shape, Sort, Texts, join};
use crate::ledger::Budget;

/// The kinds of primitive that a script makes. Arrays of three go by this order.
const KINDS: [Kind; 3] = [Kind::Face, Kind::Curve, Kind::Particle];

fn place_of(kind: Kind) -> usize {
    KINDS.iter().position(|&other| other == kind).expect("a script makes only these")
}

/// A width has no direction, so it grows as lengths in the plane of x and y do on the whole.
fn stroke_scale(linear: DMat3) -> f64 {
    linear.x_axis.cross(linear.y_axis).length().sqrt()
}

/// Takes the two attributes that are geometry along with the points.
fn transform(name: &str, column: &mut Column, linear: DMat3) {
    if name == names::NORMAL && linear != DMat3::IDENTITY {
        let turn = normal_matrix(linear);
        column.edit_rows(|value| {
            if let [x, y, z] = *value {
                (dvec3(x, y, z).length() * (turn * dvec3(x, y, z)).normalize_or_zero()).write_to_slice(value);
            }
        });
    } else if name == names::DRAW_WIDTH && column.shape.sort == Sort::Numbers {
        let scale = stroke_scale(linear);
        column.edit_rows(|value| value.iter_mut().for_each(|width| *width *= scale));
    }
}

/// The transform and style that an object is drawn with.
#[derive(Clone)]
pub struct Pen {
    pub matrix: DAffine3,
    pub is_3d: bool,
    /// As `fill`, `stroke` and `dot` gave them.
    pub colors: [Option<Vec<f64>>; 3],
    pub stroke_width: f64,
    pub dot_radius: f64,
}

impl Default for Pen {
    fn default() -> Self {
        Self {
            matrix: DAffine3::IDENTITY,
            is_3d: false,
            colors: Default::default(),
            stroke_width: 2.0,
            dot_radius: 2.0,
        }
    }
}

/// Where a value came from, in order of precedence.
#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Vertex,
    Point,
    Prim,
    /// One element for each object.
    Detail,
    /// What a prim's type and place say.
    Type,
    /// One element for each kind of each object.
    Pen,
}

/// The primitives of one kind.
#[derive(Default)]
struct Block {
    sizes: Vec<u32>,
    corners: Vec<u32>,
    /// Up to the last corner that has one.
    vertices: Vec<u32>,
    /// The prim that each came from.
    prims: Vec<u32>,
}

/// All that a script has drawn. Vertices and prims are numbered through all objects.
#[derive(Default)]
pub struct Drawing {
    pub texts: Texts,
    pub background: Option<Color>,
    points: Vec<DVec3>,
    blocks: [Block; 3],
    layers: [Columns; 6],
    shapes: BTreeMap<Arc<str>, Shape>,
    vertex_count: usize,
    object_count: usize,
    object_of_prims: Vec<u32>,
    has_3d: bool,
}

impl Drawing {
    pub fn add(&mut self, mut object: Object, pen: &Pen, budget: &mut Budget) -> Result<()> {
        let (first_point, first_prim) = (self.points.len(), self.object_of_prims.len());
        self.add_frag_inputs(&object, first_point as u32, budget)?;
        self.add_pen(&object, pen, budget)?;
        self.add_prims(&object, pen, first_point as u32, budget)?;
        for (layer, part, columns, first) in [
            (Layer::Point, "point", object.on_points, first_point),
            (Layer::Vertex, "vertex", object.on_vertices, self.vertex_count),
            (Layer::Prim, "prim", object.on_prims, first_prim),
            (Layer::Detail, "detail", object.detail, self.object_count),
        ] {
            for (name, mut column) in columns.0 {
                transform(&name, &mut column, pen.matrix.matrix3);
                let added = self
                    .column(layer, &name, column.shape)
                    .and_then(|all| all.append(column, first as u32, budget));
                added.with_context(|| format!("{part} attribute `{name}`"))?;
            }
        }
        budget.spend::<DVec3>(object.points.len())?;
        if pen.matrix != DAffine3::IDENTITY {
            object.points.iter_mut().for_each(|point| *point = pen.matrix.transform_point3(*point));
            ensure!(
                object.points.iter().all(|point| point.is_finite()),
                "the transform takes a point to infinity"
            );
        }
        join(&mut self.points, object.points);
        self.vertex_count += object.vertices.len();
        self.object_count += 1;
        self.has_3d |= pen.is_3d;
        let counts =
            self.blocks.iter().map(|block| block.corners.len()).chain([self.points.len(), self.vertex_count]);
        check_size(counts.max().unwrap_or(0) as f64, "points or corners")
    }

    fn column(&mut self, layer: Layer, name: &str, shape: Shape) -> Result<&mut Column> {
        match self.shapes.get_mut(name) {
            Some(known) => known.widen(shape)?,
            None => drop(self.shapes.insert(name.into(), shape)),
        }
        self.layers[layer as usize].named(name.as_bytes(), shape.sort)
    }

    fn put(
        &mut self,
        layer: Layer,
        name: &str,
        element: usize,
        (sort, value): (Sort, &[f64]),
        budget: &mut Budget,
    ) -> Result<()> {
        let column = self.column(layer, name, Shape { sort, width: value.len() });
        column.with_context(|| format!("attribute `{name}`"))?.push(element as u32, value, budget)
    }

    /// A mesh has one type for each name, and has `p` only after the transform. A `frag` sees what its object gave.
    fn add_frag_inputs(&mut self, object: &Object, first_point: u32, budget: &mut Budget) -> Result<()> {
        let parts = [&object.on_points, &object.on_vertices, &object.on_prims, &object.detail];
        let frags = parts
            .iter()
            .filter_map(|part| part.get(names::FRAG))
            .flat_map(|frags| (0..frags.len()).map(|row| frags.row(row)));
        let frags = std::collections::BTreeSet::from_iter(frags.map(|place| place[0] as usize));
        if frags.is_empty() {
            return Ok(());
        }
        let mut widths = BTreeMap::new();
        for (name, column) in
            parts.iter().flat_map(|part| &part.0).filter(|(_, column)| column.shape.sort == Sort::Numbers)
        {
            let width = widths.entry(&**name).or_insert(0);
            *width = column.shape.width.max(*width);
        }
        if frags.iter().any(|&place| glsl_variables(self.texts.get(place as f64)).contains("p")) {
            widths.insert("p", object.dimensions);
            let column = self.column(Layer::Point, "p", Shape { sort: Sort::Numbers, width: 3 })?;
            object
                .points
                .iter()
                .zip(first_point..)
                .try_for_each(|(p, point)| column.push(point, p.as_ref(), budget))?;
        }
        let words = widths
            .iter()
            .filter(|(name, _)| !name.contains(' '))
            .map(|(name, width)| format!("{name} {width}"));
        let text = self.texts.place(&Vec::from_iter(words).join(" "), budget)?;
        self.put(Layer::Detail, names::FRAG_INPUTS, self.object_count, (Sort::Text, &[text]), budget)
    }

    fn add_pen(&mut self, object: &Object, pen: &Pen, budget: &mut Budget) -> Result<()> {
        let plane = pen.matrix.matrix3.x_axis.cross(pen.matrix.matrix3.y_axis);
        let widths = [None, Some(pen.stroke_width), Some(2.0 * pen.dot_radius)];
        for (place, kind) in KINDS.into_iter().enumerate() {
            let mut prims = object.prims.iter().filter(|prim| prim.order.kind() == kind).peekable();
            if prims.peek().is_none() {
                continue;
            }
            let is_tilted =
                pen.is_3d && plane.truncate() != DVec2::ZERO && prims.any(|prim| prim.style == Style::Flat);
            let values = [
                (names::COLOR, Sort::Numbers, pen.colors[place].clone()),
                (
                    names::DRAW_WIDTH,
                    Sort::Numbers,
                    widths[place].map(|width| vec![width * stroke_scale(pen.matrix.matrix3)]),
                ),
                (names::DRAW_PLANE, Sort::Numbers, is_tilted.then(|| plane.normalize().to_array().into())),
                (names::DRAW_2D, Sort::Flag, (!pen.is_3d).then(|| vec![1.0])),
            ];
            for (name, sort, value) in values {
                if let Some(value) = value.filter(|_| object.detail.get(name).is_none()) {
                    self.put(
                        Layer::Pen,
                        name,
                        KINDS.len() * self.object_count + place,
                        (sort, &value),
                        budget,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn add_prims(&mut self, object: &Object, pen: &Pen, first_point: u32, budget: &mut Budget) -> Result<()> {
        let is_mirrored = pen.matrix.matrix3.determinant() < 0.0;
        for prim in &object.prims {
            let (number, kind) = (self.object_of_prims.len(), prim.order.kind());
            self.object_of_prims.push(self.object_count as u32);
            // A strip makes three corners of each reference.
            budget.spend::<[u32; 4]>(prim.references.len() + 1)?;
            let block = &mut self.blocks[place_of(kind)];
            let (references, size) = prim.order.corners(&object.references[prim.references.clone()]);
            let start = block.corners.len();
            if prim.has_vertices {
                block
                    .corners
                    .extend(references.iter().map(|&vertex| first_point + object.vertices[vertex as usize]));
                block.vertices.resize(start, NONE);
                block.vertices.extend(references.iter().map(|&vertex| self.vertex_count as u32 + vertex));
            } else {
                block.corners.extend(references.iter().map(|&point| first_point + point));
            }
            // A mirror image must still face outwards.
            if is_mirrored && kind == Kind::Face {
                for list in [&mut block.corners, &mut block.vertices] {
                    list.get_mut(start..).unwrap_or_default().chunks_mut(size).for_each(<[u32]>::reverse);
                }
            }
            let count = block.sizes.len() + references.len() / size;
            block.sizes.resize(count, size as u32);
            block.prims.resize(count, number as u32);

            if object.detail.get(names::DRAW_ORDER).is_none() {
                self.put(Layer::Type, names::DRAW_ORDER, number, (Sort::Numbers, &[number as f64]), budget)?;
            }
            let style = match prim.style {
                Style::Flat => "flat",
                Style::Solid if pen.is_3d => "solid",
                _ => continue,
            };
            let style = self.texts.place(style, budget)?;
            self.put(Layer::Type, names::DRAW_STYLE, number, (Sort::Text, &[style]), budget)?;
        }
        Ok(())
    }

    /// `image` gives each texture, counted from `INPUT`.
    pub fn into_mesh(mut self, image: &dyn Fn(usize) -> Result<Image>) -> Result<Mesh> {
        self.drop_idle_hints();
        let mut mesh = Mesh::new(std::mem::take(&mut self.points));
        for (kind, block) in KINDS.into_iter().zip(&mut self.blocks) {
            let offsets = Offsets::from_sizes(block.sizes.iter().map(|&size| size as usize));
            block.vertices.resize(if block.vertices.is_empty() { 0 } else { offsets.total() }, NONE);
            mesh = mesh.with_primitives(kind, Ragged::new(offsets, std::mem::take(&mut block.corners)));
        }
        let finisher = Finisher { texts: &self.texts, image };
        let per_kind = KINDS.into_iter().flat_map(|kind| [Domain::Corner(kind), Domain::Primitive(kind)]);
        for domain in [Domain::Point, Domain::Detail].into_iter().chain(per_kind) {
            for (name, &shape) in &self.shapes {
                let (columns, rows) = self.rows(name, domain, &mesh);
                if rows.iter().any(|&row| row != NONE) {
                    mesh =
                        mesh.with_attribute(domain, name, finisher.attribute(name, shape, &columns, rows)?);
                }
            }
        }
        if let Some(background) = self.background {
            mesh =
                mesh.with_attribute(Domain::Detail, names::CANVAS_BACKGROUND, Attribute::new([background]));
        }
        if self.has_3d {
            mesh = mesh.with_attribute(Domain::Detail, names::CANVAS_PERSPECTIVE, Attribute::new([true]));
        }
        mesh.validate().map(|()| mesh)
    }

    /// Leaves out what could change no picture, so that a plain table gives a plain mesh.
    fn drop_idle_hints(&mut self) {
        let has_own_order =
            self.layers[..Layer::Type as usize].iter().any(|layer| layer.get(names::DRAW_ORDER).is_some());
        if !has_own_order && self.blocks.iter().filter(|block| !block.sizes.is_empty()).count() <= 1 {
            self.shapes.remove(names::DRAW_ORDER);
        }
        if !self.has_3d && self.points.iter().all(|point| point.z == 0.0) {
            self.shapes.remove(names::DRAW_2D);
        }
    }

    /// The columns that give `name` to the elements of `domain`, and each element's row, counted through them all.
    fn rows(&self, name: &str, domain: Domain, mesh: &Mesh) -> (Vec<&Column>, Vec<u32>) {
        // With several objects, each one's detail goes to its primitives.
        let is_single = self.object_count == 1;
        let (layers, place): (&[Layer], _) = match domain {
            Domain::Point => (&[Layer::Point], 0),
            Domain::PatchParameter => (&[], 0),
            Domain::Detail => (if is_single { &[Layer::Detail] } else { &[] }, 0),
            Domain::Corner(kind) => (&[Layer::Vertex], place_of(kind)),
            Domain::Primitive(kind) if is_single => (&[Layer::Prim, Layer::Type, Layer::Pen], place_of(kind)),
            Domain::Primitive(kind) => {
                (&[Layer::Prim, Layer::Detail, Layer::Type, Layer::Pen], place_of(kind))
            }
        };
        let (block, mut columns, mut rows) = (&self.blocks[place], Vec::<&Column>::new(), Vec::new());
        let object = |primitive: usize| self.object_of_prims[block.prims[primitive] as usize] as usize;
        for (&layer, column) in
            layers.iter().filter_map(|layer| Some((layer, self.layers[*layer as usize].get(name)?)))
        {
            let (count, source): (_, &dyn Fn(usize) -> usize) = match layer {
                Layer::Point => (mesh.points().len(), &|point| point),
                Layer::Vertex => {
                    (self.vertex_count, &|corner| *block.vertices.get(corner).unwrap_or(&NONE) as usize)
                }
                Layer::Prim | Layer::Type => {
                    (self.object_of_prims.len(), &|primitive| block.prims[primitive] as usize)
                }
                Layer::Detail if is_single => (1, &|_| 0),
                Layer::Detail => (self.object_count, &object),
                Layer::Pen => {
                    (KINDS.len() * self.object_count, &|primitive| KINDS.len() * object(primitive) + place)
                }
            };
            let (own, before) =
                (column.rows_of(count), columns.iter().map(|column| column.len() as u32).sum::<u32>());
            rows.resize(mesh.count(domain), NONE);
            for (element, row) in rows.iter_mut().enumerate().filter(|(_, row)| **row == NONE) {
                *row = own.get(source(element)).filter(|&&own| own != NONE).map_or(NONE, |own| before + own);
            }
            columns.push(column);
        }
        (columns, rows)
    }

    /// What its attributes will take, beyond what was spent on their values.
    pub fn row_count(&self) -> usize {
        let count =
            |layers: &[Layer]| layers.iter().map(|&layer| self.layers[layer as usize].0.len()).sum::<usize>();
        let in_block = |block: &Block| {
            block.corners.len() * count(&[Layer::Vertex])
                + block.sizes.len() * count(&[Layer::Prim, Layer::Detail])
        };
        self.points.len() * count(&[Layer::Point]) + self.blocks.iter().map(in_block).sum::<usize>()
    }
}
