//! Tiled's JSON as the equivalent XML, since the `tiled` crate reads only that.

use serde_json::Value;

use crate::{Problem, Result};

/// The members of an element that are lists of child elements, with those elements' names, in the order of the XML.
const CHILD_LISTS: [(&str, &str); 4] =
    [("tilesets", "tileset"), ("tiles", "tile"), ("layers", ""), ("objects", "object")];

/// `text` is a map, a tileset or an object template.
pub(super) fn convert_to_xml(text: &str) -> Result<String> {
    let root: Value = serde_json::from_str(text).map_err(|error| Problem::new(format!("it is not JSON: {error}")))?;
    Ok(match root["type"].as_str() {
        Some("template") => {
            let parts = ["tileset", "object"].into_iter().filter(|name| root[name].is_object());
            format!("<template>{}</template>", parts.map(|name| format_element(name, &root[name])).collect::<String>())
        }
        _ => format_element(if root["layers"].is_array() { "map" } else { "tileset" }, &root),
    })
}

fn escape_text(text: &str) -> String {
    maud::html! { (text) }.into_string().replace('\n', "&#10;")
}

fn format_scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(escape_text(text)),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(u8::from(*flag).to_string()),
        _ => None,
    }
}

fn format_attributes(value: &Value, is_kept: impl Fn(&str) -> bool) -> String {
    let members = value.as_object().into_iter().flatten();
    let members = members.filter(|(key, _)| is_kept(key) && key.bytes().all(|byte| byte.is_ascii_alphabetic()));
    members.filter_map(|(key, value)| Some(format!(" {key}=\"{}\"", format_scalar(value)?))).collect()
}

fn list_members<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    value[key].as_array().into_iter().flatten()
}

fn format_element(name: &str, value: &Value) -> String {
    let format_property = |property: &Value| {
        let text = property["value"].as_bool().map(|flag| flag.to_string()).or(format_scalar(&property["value"]))?;
        Some(format!(
            "<property{} value=\"{text}\"/>",
            format_attributes(property, |key| key == "name" || key == "type")
        ))
    };
    let properties: String = list_members(value, "properties").filter_map(format_property).collect();
    let mut children = format!("<properties>{properties}</properties>");
    if let Some(source) = value["image"].as_str().filter(|_| name == "tileset") {
        let [width, height] = ["imagewidth", "imageheight"].map(|key| value[key].as_u64().unwrap_or(0));
        children += &format!("<image source=\"{}\" width=\"{width}\" height=\"{height}\"/>", escape_text(source));
    }
    if value["tileoffset"].is_object() {
        children += &format!("<tileoffset{}/>", format_attributes(&value["tileoffset"], |_| true));
    }
    for shape in ["polygon", "polyline"].into_iter().filter(|shape| value[shape].is_array()) {
        let get_number = |point: &Value, axis: &str| point[axis].as_f64().unwrap_or(0.0);
        let points =
            list_members(value, shape).map(|point| format!("{},{}", get_number(point, "x"), get_number(point, "y")));
        children += &format!("<{shape} points=\"{}\"/>", points.collect::<Vec<_>>().join(" "));
    }
    if let Some(text) = value["data"].as_str() {
        let is_kept = |key: &str| key == "encoding" || key == "compression" && value[key] != "";
        children += &format!("<data{}>{}</data>", format_attributes(value, is_kept), escape_text(text));
    } else if value["data"].is_array() {
        let ids: Vec<String> = list_members(value, "data").filter_map(format_scalar).collect();
        children += &format!("<data encoding=\"csv\">{}</data>", ids.join(","));
    }
    for (key, child_name) in CHILD_LISTS {
        for child in list_members(value, key) {
            let layer_name = match child["type"].as_str() {
                Some("objectgroup") => "objectgroup",
                Some("group") => "group",
                Some("imagelayer") => continue,
                _ => "layer",
            };
            children += &format_element(if key == "layers" { layer_name } else { child_name }, child);
        }
    }
    // On anything but a tile or an object, `type` names the element and is no class.
    let is_attribute = |key: &str| key != "data" && (key != "type" || name == "tile" || name == "object");
    format!("<{name}{}>{children}</{name}>", format_attributes(value, is_attribute))
}
