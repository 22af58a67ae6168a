//! A glTF file's JSON, cut down to what we read.
//!
//! The `gltf` crate refuses some things that the specification allows, such as an application's own
//! attributes. Most are in parts that we never look at, so those are taken out before it sees them.

use gltf::Document;
use gltf::json::Value;

/// What a file may require of us. The last three add nothing that a dissolve would show.
const EXTENSIONS: [&str; 8] = [
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_node_visibility",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_animation_pointer",
];

/// The validated document, and a GLB's binary chunk.
pub fn open(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), String> {
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    let text = encoding_rs::UTF_8.decode(text).0;
    // Some exporters pad a chunk with zeros.
    let mut json: Value = gltf::json::deserialize::from_str(text.trim_end_matches('\0'))
        .map_err(|error| format!("it is not glTF, or is damaged or cut off ({error})"))?;
    match json["asset"]["version"].as_str() {
        Some(version) if version.starts_with("2.") => {}
        Some(version) => return Err(format!("it is glTF {version}, and only 2.0 is read. Export it again")),
        None => return Err("it is not glTF: it has no asset.version".into()),
    }
    let mut required = json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|name| !EXTENSIONS.contains(name)) {
        return Err(format!("it requires the extension {name}, which is not supported. Export it again without that"));
    }
    normalise(&mut json);
    remove_what_is_not_read(&mut json);
    fill_in_defaults(&mut json)?;

    let invalid = |error: &dyn std::fmt::Display| format!("it breaks the glTF 2.0 specification ({error})");
    let mut root: gltf::json::Root = gltf::json::deserialize::from_value(json).map_err(|error| invalid(&error))?;
    // The crate's validation, and then its readers, index and unwrap these without looking.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if primitives.flat_map(|primitive| primitive.attributes.values()).any(|it| it.value() >= root.accessors.len()) {
        return Err("a mesh names an accessor that does not exist".into());
    }
    // It also insists on bounds for positions, which hand-made files lack and we do not read.
    for accessor in &mut root.accessors {
        (accessor.min, accessor.max) = (Some([0; 3].into()), Some([0; 3].into()));
    }
    Ok((Document::from_json(root).map_err(|error| invalid(&error))?, binary))
}

/// The JSON chunk and the binary one. Chunks of any other type are passed over, as the specification asks.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let cut_off = || "it is damaged or cut off".to_owned();
    if word(bytes, 4) == Some(1) {
        return Err("it is glTF 1.0, and only 2.0 is read. Export it again".into());
    }
    let mut rest = word(bytes, 8).and_then(|length| bytes.get(12..length)).ok_or_else(cut_off)?;
    let (mut json, mut binary) = (None, None);
    while rest.len() >= 8 {
        let (chunk, after) = word(rest, 0).and_then(|length| rest[8..].split_at_checked(length)).ok_or_else(cut_off)?;
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(cut_off)?, binary))
}

/// An integer may be written as `3.0`, and some exporters write `null` for what they should leave out.
fn normalise(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalise),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(normalise);
        }
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|it| it.fract() == 0.0 && (0.0..1e15).contains(it)) {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}

/// The objects in one of an object's arrays.
fn items<'a>(parent: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    parent.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter(|item| item.is_object())
}

fn remove(object: &mut Value, keys: &[&str]) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

fn remove_what_is_not_read(json: &mut Value) {
    remove(json, &["animations", "cameras", "extensionsRequired"]);
    items(json, "nodes").for_each(|node| remove(node, &["camera"]));
    let has_data = |accessor: &mut Value| accessor.get("bufferView").or(accessor.get("sparse")).is_some();
    let has_data: Vec<_> = items(json, "accessors").map(has_data).collect();
    let is_read = |name: &str| {
        let set = ["TEXCOORD_", "COLOR_", "JOINTS_", "WEIGHTS_"].iter().find_map(|prefix| name.strip_prefix(prefix));
        ["POSITION", "NORMAL"].contains(&name) || set.is_some_and(|set| set.parse::<u32>().is_ok())
    };
    for mesh in items(json, "meshes") {
        for primitive in items(mesh, "primitives") {
            remove(primitive, &["targets"]);
            if let Some(attributes) = primitive.get_mut("attributes").and_then(Value::as_object_mut) {
                attributes.retain(|name, _| is_read(name));
            }
        }
        // With no positions, or with all of them zero, there is nothing to draw.
        if let Some(primitives) = mesh.get_mut("primitives").and_then(Value::as_array_mut) {
            let positions = |primitive: &Value| primitive["attributes"]["POSITION"].as_u64();
            primitives
                .retain(|primitive| positions(primitive).is_some_and(|at| has_data.get(at as usize) != Some(&false)));
        }
    }
}

fn fill_in_defaults(json: &mut Value) -> Result<(), String> {
    let parse = |text: &str| text.parse::<Value>().unwrap_or_default();
    for scene in items(json, "scenes").filter(|scene| scene.get("nodes").is_none()) {
        scene["nodes"] = parse("[]");
    }
    for image in items(json, "images") {
        if image.get("bufferView").or(image.get("uri")).is_none() {
            return Err("one of its images has no data".into());
        }
        // The content decides.
        image["mimeType"] = "image/png".into();
    }
    // An accessor with no data is all zeros. The crate reads those only as the base of a sparse
    // accessor, so each becomes one that puts a zero in its first place.
    let [buffer, view] = ["buffers", "bufferViews"].map(|list| json[list].as_array().map_or(0, Vec::len));
    let zeros = format!(
        r#"{{"count":1,"indices":{{"bufferView":{view},"componentType":5121}},"values":{{"bufferView":{view}}}}}"#
    );
    let mut any_zeros = false;
    for accessor in items(json, "accessors").filter(|it| it.get("bufferView").or(it.get("sparse")).is_none()) {
        accessor["sparse"] = parse(&zeros);
        any_zeros = true;
    }
    if any_zeros {
        let data = format!(r#"{{"byteLength":64,"uri":"data:,{}"}}"#, "%00".repeat(64));
        for (list, item) in [("buffers", data), ("bufferViews", format!(r#"{{"buffer":{buffer},"byteLength":64}}"#))] {
            let items = json[list].as_array().cloned().unwrap_or_default();
            json[list] = items.into_iter().chain([parse(&item)]).collect();
        }
    }
    Ok(())
}
