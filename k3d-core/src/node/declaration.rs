//! What the derive macros make of a node's struct.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use glam::{DAffine3, DVec3};

use super::{AnyValue, Context, Property, Type, Value, suggestion};
use crate::paint::{Image, ImeshPainter, Painter};
use crate::{Array, Color, Mesh, Selection};

/// A struct of properties. Derive it with `#[derive(Node)]` or `#[derive(Painter)]`.
pub trait Node: Default + 'static {
    /// The declaration, for a [`Registry`](super::Registry).
    fn node_type() -> NodeType;

    /// The struct, from one value per property.
    fn from_inputs(inputs: &[Value]) -> Result<Self>;
}

/// What a node computes.
pub trait Evaluate {
    /// The node's main output.
    type Output: Property;

    /// Whether a node declares properties of its own as it runs, through [`Context::parameter`].
    const HAS_PARAMETERS: bool = false;

    /// Computes the output from the properties and from what `cx` offers, and from nothing else.
    fn evaluate(&self, cx: &Context) -> Result<Self::Output>;

    /// Further outputs, each a part of the main one.
    fn more_outputs() -> Vec<Port> {
        Vec::new()
    }
}

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Radians.
    Angle,
    /// Pixels.
    Pixels,
}

/// The declaration of one property.
#[derive(Clone, Debug)]
pub struct PropertyInfo {
    /// Its name.
    pub name: Arc<str>,
    /// What it does.
    pub doc: String,
    /// What it holds.
    pub r#type: Type,
    /// Its value until one is set.
    pub default: Value,
    /// The least number it takes.
    pub min: Option<f64>,
    /// The greatest number it takes.
    pub max: Option<f64>,
    /// What it measures.
    pub unit: Option<Unit>,
    /// The names it takes, if it is a choice.
    pub choices: Vec<Arc<str>>,
    /// With none, a value need only be of the type.
    convert: Option<fn(&Value) -> Result<()>>,
}

impl PropertyInfo {
    /// A property of the type of `default`.
    pub fn new<T: Property>(name: &str, doc: &str, default: T) -> Self {
        let doc = if doc.is_empty() { T::DOC } else { doc };
        Self {
            convert: Some(|value| T::from_value(value).map(drop)),
            ..Self::of_type(name, doc, T::TYPE, default.into_value())
        }
    }

    /// A property whose type is known only as the program runs. It may be left out if its default is nothing.
    pub fn of_type(name: &str, doc: &str, r#type: Type, default: Value) -> Self {
        let choices = if let Type::Choice(names) = r#type {
            names.iter().map(|&name| name.into()).collect()
        } else {
            Vec::new()
        };
        Self {
            name: name.into(),
            doc: doc.into(),
            r#type,
            default,
            min: None,
            max: None,
            unit: None,
            choices,
            convert: None,
        }
    }

    /// `value` in one form however it was written: a colour as four reals, a choice as it is declared.
    pub fn canonical(&self, value: &Value) -> Result<Value> {
        if let (Value::Nil, Value::Nil) = (value, &self.default) {
            Ok(Value::Nil)
        } else {
            canonical(self.r#type, value)
        }
    }

    /// With a least value.
    pub fn min(self, min: f64) -> Self {
        Self { min: Some(min), ..self }
    }

    /// With a greatest value.
    pub fn max(self, max: f64) -> Self {
        Self { max: Some(max), ..self }
    }

    /// With a unit.
    pub fn unit(self, unit: Unit) -> Self {
        Self { unit: Some(unit), ..self }
    }

    /// Checks a value that holds no connection.
    pub fn check(&self, value: &Value) -> Result<()> {
        self.convert.map_or_else(|| self.canonical(value).map(drop), |convert| convert(value))?;
        if self.r#type == Type::Text && !self.choices.is_empty() {
            self.choose(value)?;
        }
        self.check_range(value)
    }

    /// The one of its choices that `value` names, whatever its letter case.
    pub fn choose(&self, value: &Value) -> Result<&Arc<str>> {
        Ok(&self.choices[value.choose(&Vec::from_iter(self.choices.iter().map(|name| &**name)))?])
    }

    fn check_range(&self, value: &Value) -> Result<()> {
        if let Some(number) = value.number() {
            let (min, max) = (self.min.unwrap_or(number), self.max.unwrap_or(number));
            ensure!(number.is_nan() || number >= min, "{value} is less than the minimum, {min}");
            ensure!(number.is_nan() || number <= max, "{value} is more than the maximum, {max}");
        }
        Ok(())
    }
}

fn canonical(r#type: Type, value: &Value) -> Result<Value> {
    fn through<T: Property>(value: &Value) -> Result<Value> {
        T::from_value(value).map(T::into_value)
    }
    match r#type {
        Type::Boolean => through::<bool>(value),
        Type::Integer => through::<i64>(value),
        Type::Real => through::<f64>(value),
        Type::Text | Type::Path => through::<Arc<str>>(value),
        Type::Choice(names) => Ok(names[value.choose(names)?].into()),
        Type::Vector => through::<DVec3>(value),
        Type::Color => Ok(Color::from_value(value)?.to_array().map(f64::from).into()),
        Type::Matrix => through::<DAffine3>(value),
        Type::Selection => through::<Selection>(value),
        Type::Mesh => through::<Mesh>(value),
        Type::Painter => through::<Painter>(value),
        Type::Image => through::<Image>(value),
        Type::Table => through::<BTreeMap<String, Value>>(value),
        Type::List(Type::Matrix) => through::<Array<DAffine3>>(value),
        Type::List(item) => Vec::from_value(value)?
            .iter()
            .map(|AnyValue(value)| canonical(*item, value))
            .collect::<Result<Vec<_>>>()
            .map(Value::list),
        Type::Instance | Type::Camera | Type::Any => Ok(value.clone()),
    }
}

type Projection = Box<dyn Fn(&Value) -> Result<Value> + Send + Sync>;

/// The declaration of one output.
pub struct Port {
    /// Its name.
    pub name: &'static str,
    /// What it gives.
    pub r#type: Type,
    project: Projection,
}

impl Port {
    /// An output that is `part` of the main one.
    pub fn new<Whole: Property, Part: Property>(name: &'static str, part: fn(Whole) -> Part) -> Self {
        Self {
            name,
            r#type: Part::TYPE,
            project: Box::new(move |whole| Ok(part(Whole::from_value(whole)?).into_value())),
        }
    }

    fn main(r#type: Type) -> Self {
        let name = if r#type == Type::Mesh { "output_mesh" } else { "output" };
        Self { name, r#type, project: Box::new(|whole| Ok(whole.clone())) }
    }

    pub(crate) fn value(&self, main: &Value) -> Result<Value> {
        (self.project)(main)
    }
}

type Run = dyn Fn(&[Value], &Context) -> Result<Value> + Send + Sync;

/// All that is known of a kind of node.
pub struct NodeType {
    /// Its name.
    pub name: Arc<str>,
    /// What it does. The first line is a summary.
    pub doc: String,
    /// Its properties, in the order they were declared.
    pub properties: Vec<PropertyInfo>,
    /// Its outputs, the main one first.
    pub outputs: Vec<Port>,
    /// Whether each node can have more properties, which it declares as it runs.
    pub has_parameters: bool,
    run: Box<Run>,
}

impl NodeType {
    /// What every node answers to, so that no property can be called so.
    pub const FIELDS: [&str; 3] = ["name", "type_name", "link"];

    /// The type of a node that computes something.
    pub fn evaluating<N: Node + Evaluate>(name: &str, doc: &str, properties: Vec<PropertyInfo>) -> Self {
        let outputs = std::iter::once(Port::main(N::Output::TYPE)).chain(N::more_outputs()).collect();
        let run = |inputs: &[Value], cx: &Context| Ok(N::from_inputs(inputs)?.evaluate(cx)?.into_value());
        Self {
            outputs,
            has_parameters: N::HAS_PARAMETERS,
            ..Self::new(name, doc, properties, N::Output::TYPE, run)
        }
    }

    /// The type of a node that `run` computes from one value per property.
    pub fn new(
        name: &str,
        doc: &str,
        properties: Vec<PropertyInfo>,
        output: Type,
        run: impl Fn(&[Value], &Context) -> Result<Value> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            doc: doc.into(),
            properties,
            outputs: vec![Port::main(output)],
            has_parameters: false,
            run: Box::new(run),
        }
    }

    /// The type of a node whose output is itself, as a painter.
    pub fn painting<P: Node + ImeshPainter>(name: &str, doc: &str, properties: Vec<PropertyInfo>) -> Self {
        let run = |inputs: &[Value], _: &Context| Ok(Value::Painter(Painter::new(P::from_inputs(inputs)?)));
        Self::new(name, doc, properties, Type::Painter, run)
    }

    /// What its main output gives.
    pub fn output_type(&self) -> Type {
        self.outputs[0].r#type
    }

    /// The property called `name`, and its place among the properties.
    pub fn property(&self, name: &str) -> Result<(usize, &PropertyInfo)> {
        let place = self.place_of(name).ok_or_else(|| self.no_property(name, &[]))?;
        Ok((place, &self.properties[place]))
    }

    pub(crate) fn place_of(&self, name: &str) -> Option<usize> {
        self.properties.iter().position(|property| &*property.name == name)
    }

    /// The error for a name that is neither a property nor one of a node's `parameters`.
    pub(crate) fn no_property(&self, name: &str, parameters: &[PropertyInfo]) -> anyhow::Error {
        let names = self.properties.iter().chain(parameters).map(|property| &*property.name);
        anyhow!("{} has no property `{name}`{}", self.name, suggestion(name, names))
    }

    /// Whether every node of this type answers to `name`.
    pub fn has_field(&self, name: &str) -> bool {
        Self::FIELDS.contains(&name)
            || self.place_of(name).is_some()
            || self.outputs.iter().any(|port| port.name == name)
    }

    /// The output called `name`, or the main one.
    pub fn output(&self, name: Option<&str>) -> Result<&Port> {
        let Some(name) = name else { return Ok(&self.outputs[0]) };
        match self.outputs.iter().find(|port| port.name == name) {
            Some(port) => Ok(port),
            None => bail!(
                "{} has no output `{name}`{}",
                self.name,
                suggestion(name, self.outputs.iter().map(|port| port.name))
            ),
        }
    }

    /// Runs a node of this type on one value per property.
    pub fn run(&self, inputs: &[Value], cx: &Context) -> Result<Value> {
        for (property, input) in self.properties.iter().zip(inputs) {
            property.check_range(input).with_context(|| property.name.clone())?;
        }
        match crate::guarded(|| (self.run)(inputs, cx))? {
            Value::Painter(painter) => painter.with_family(inputs).map(Value::Painter),
            output => Ok(output),
        }
    }
}
