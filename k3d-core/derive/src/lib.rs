//! Turns a documented struct into a k3d node type, and an enum into a choice.

use heck::ToSnakeCase;
use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Field, Ident, Lit, LitStr, Result};

/// Declares a node type. Its fields are its properties, and its doc comments are its manual.
///
/// A field takes `#[prop(default = EXPRESSION, min = NUMBER, max = NUMBER, unit = Angle)]`, each part
/// optional. The struct must also implement `Evaluate`; `Default` is derived from the defaults.
#[proc_macro_derive(Node, attributes(prop))]
pub fn derive_node(input: TokenStream) -> TokenStream {
    expand(input, |input| declare(input, quote!(evaluating)))
}

/// Declares a painter as [`Node`] does a node. The struct must also implement `ImeshPainter`.
#[proc_macro_derive(Painter, attributes(prop))]
pub fn derive_painter(input: TokenStream) -> TokenStream {
    expand(input, |input| declare(input, quote!(painting)))
}

/// Lets a plain enum be a property. A variant is spelled in snake case, or as `#[choice("+x")]` says.
#[proc_macro_derive(Choice, attributes(choice))]
pub fn derive_choice(input: TokenStream) -> TokenStream {
    expand(input, choice)
}

fn expand(input: TokenStream, derive: impl FnOnce(&DeriveInput) -> Result<Tokens>) -> TokenStream {
    syn::parse(input).and_then(|input| derive(&input)).unwrap_or_else(Error::into_compile_error).into()
}

fn declare(input: &DeriveInput, constructor: Tokens) -> Result<Tokens> {
    let Data::Struct(data) = &input.data else { return Err(Error::new_spanned(input, "a node is a struct")) };
    let properties = data.fields.iter().map(Property::parse).collect::<Result<Vec<_>>>()?;
    let (node, doc) = (&input.ident, doc_of(&input.attrs));
    let fields: Vec<_> = properties.iter().map(|property| &property.field).collect();
    let names: Vec<_> = fields.iter().map(|field| field.unraw().to_string()).collect();
    let docs = properties.iter().map(|property| &property.doc);
    let defaults = properties.iter().map(|property| &property.default);
    let options = properties.iter().map(|property| &property.options);
    let places = 0..fields.len();
    Ok(quote! {
        impl ::std::default::Default for #node {
            fn default() -> Self {
                Self { #(#fields: #defaults),* }
            }
        }

        impl ::k3d_core::node::Node for #node {
            fn node_type() -> ::k3d_core::node::NodeType {
                let defaults = Self::default();
                let properties = vec![
                    #(::k3d_core::node::PropertyInfo::new(#names, #docs, defaults.#fields) #options),*
                ];
                ::k3d_core::node::NodeType::#constructor::<Self>(stringify!(#node), #doc, properties)
            }

            fn from_inputs(inputs: &[::k3d_core::Value]) -> ::k3d_core::Result<Self> {
                Ok(Self { #(#fields: inputs[#places].read_as(#names)?),* })
            }
        }
    })
}

struct Property {
    field: Ident,
    doc: String,
    default: Tokens,
    /// Calls on its `PropertyInfo`.
    options: Tokens,
}

impl Property {
    fn parse(field: &Field) -> Result<Self> {
        let name = field.ident.clone().ok_or_else(|| Error::new_spanned(field, "a property needs a name"))?;
        let (mut default, mut options) = (quote!(::std::default::Default::default()), Tokens::new());
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("prop")) {
            attribute.parse_nested_meta(|option| {
                let (key, value) = (option.path.require_ident()?, option.value()?.parse::<Expr>()?);
                match key.to_string().as_str() {
                    "default" => default = quote!(#value),
                    "min" | "max" => options.extend(quote!(.#key(f64::from(#value)))),
                    "unit" => options.extend(quote!(.unit(::k3d_core::node::Unit::#value))),
                    _ => return Err(option.error("expected `default`, `min`, `max` or `unit`")),
                }
                Ok(())
            })?;
        }
        Ok(Self { field: name, doc: doc_of(&field.attrs), default, options })
    }
}

fn choice(input: &DeriveInput) -> Result<Tokens> {
    let Data::Enum(data) = &input.data else { return Err(Error::new_spanned(input, "a choice is an enum")) };
    let spell = |variant: &syn::Variant| match variant
        .attrs
        .iter()
        .find(|attribute| attribute.path().is_ident("choice"))
    {
        Some(attribute) => Ok(attribute.parse_args::<LitStr>()?.value()),
        None => Ok(variant.ident.to_string().to_snake_case()),
    };
    let names = data.variants.iter().map(spell).collect::<Result<Vec<_>>>()?;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let (choice, places) = (&input.ident, 0..variants.len());
    Ok(quote! {
        impl #choice {
            /// How documents, scripts and messages spell it.
            pub fn name(self) -> &'static str {
                match self { #(Self::#variants => #names),* }
            }
        }

        impl ::k3d_core::node::Property for #choice {
            const TYPE: ::k3d_core::node::Type = ::k3d_core::node::Type::Choice(&[#(#names),*]);

            fn from_value(value: &::k3d_core::Value) -> ::k3d_core::Result<Self> {
                match value.choose(&[#(#names),*])? {
                    #(#places => Ok(Self::#variants),)*
                    _ => unreachable!("`choose` gives a place among the names"),
                }
            }

            fn into_value(self) -> ::k3d_core::Value {
                ::k3d_core::Value::from(self.name())
            }
        }
    })
}

/// The doc comments, with each paragraph on one line.
fn doc_of(attributes: &[Attribute]) -> String {
    let lines =
        attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(|attribute| {
            let Expr::Lit(literal) = &attribute.meta.require_name_value().ok()?.value else { return None };
            if let Lit::Str(line) = &literal.lit { Some(line.value().trim().to_owned()) } else { None }
        });
    let paragraphs: Vec<_> =
        lines.collect::<Vec<_>>().split(String::is_empty).map(|lines| lines.join(" ")).collect();
    paragraphs.join("\n")
}
