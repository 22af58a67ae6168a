//! The documentation cannot drift: excerpts are the source, links lead somewhere, the shader compiles.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::repository;

/// What one Markdown file holds.
#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: Vec<String>,
    /// Each fenced block's info string, such as `rust src/lib.rs`, and its text.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (mut page, mut text) = (Self::default(), String::new());
        for event in Parser::new_ext(&fs::read_to_string(path).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Html(html) | Event::InlineHtml(html) => {
                    let values = [" src=\"", " href=\""].into_iter().flat_map(|name| html.split(name).skip(1));
                    page.links.extend(values.filter_map(|rest| rest.split('"').next().map(String::from)));
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let info = if let CodeBlockKind::Fenced(info) = kind { info.to_string() } else { String::new() };
                    page.blocks.push((info, String::new()));
                    text.clear();
                }
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => page.blocks.last_mut().unwrap().1 = text.clone(),
                _ => {}
            }
        }
        page
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

/// Every Markdown file below `folder`, build output aside.
fn pages(folder: &Path) -> Vec<PathBuf> {
    let is_ours = |entry: &walkdir::DirEntry| {
        !["target", "shared", ".git"].iter().any(|name| entry.file_name() == *name) || entry.depth() != 1
    };
    let files = walkdir::WalkDir::new(folder).into_iter().filter_entry(is_ours).map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// Whether `excerpt` is a run of whole lines of `source`, all moved left by the same amount.
fn is_excerpt(excerpt: &str, source: &str) -> bool {
    let (wanted, lines): (Vec<_>, Vec<_>) = (excerpt.lines().collect(), source.lines().collect());
    lines.windows(wanted.len()).any(|run| {
        run[0].strip_suffix(wanted[0]).is_some_and(|indent| {
            let same = |(line, wanted): (&&str, &&str)| line.strip_prefix(indent).unwrap_or(line) == *wanted;
            indent.trim().is_empty() && run.iter().zip(&wanted).all(same)
        })
    })
}

#[test]
fn an_excerpt_may_lose_its_indentation_and_nothing_else() {
    let source = "fn f() {\n    if a {\n\n        b();\n    }\n}\n";
    assert!(is_excerpt("if a {\n\n    b();\n", source));
    assert!(!is_excerpt("if a {\n    b();\n", source) && !is_excerpt("a {\n", source) && !is_excerpt("c();", source));
}

/// A block opens with its language and its file: `rust src/vulkan/frame.rs`.
#[test]
fn every_excerpt_is_identical_to_its_source() {
    let (mut checked, mut stale) = (0, Vec::new());
    for path in pages(&repository("")) {
        for (info, text) in Page::read(&path).blocks {
            match info.split_once(' ') {
                Some((_, file)) if fs::read_to_string(repository(file)).is_ok_and(|it| is_excerpt(&text, &it)) => {
                    checked += 1;
                }
                None if !path.starts_with(repository("docs/guide")) || info == "sh" => {}
                _ => stale.push(format!("{} has this as `{info}`:\n{text}", path.display())),
            }
        }
    }
    assert!(stale.is_empty(), "copy these from their source again:\n\n{}", stale.join("\n"));
    assert!(checked > 0, "no excerpt was found");
}

#[test]
fn every_relative_link_and_anchor_is_alive() {
    let (mut checked, mut dead) = (0, Vec::new());
    for path in pages(&repository("")) {
        for link in Page::read(&path).links.into_iter().filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || Page::read(&target).anchors.iter().any(|it| it == anchor)) {
                dead.push(format!("{}: {link}", path.display()));
            }
            checked += 1;
        }
    }
    assert!(dead.is_empty(), "dead links:\n{}", dead.join("\n"));
    assert!(checked > 0, "no link was found");
}

#[test]
fn the_effect_compiles_outside_this_project_with_every_look() {
    let path = repository("docs/your-engine.md");
    let (_, shader) = Page::read(&path).blocks.into_iter().find(|(info, _)| info == "glsl").unwrap();
    let effect = fs::read_to_string(repository("shaders/dissolve.glsl")).unwrap();
    let shader = shader.replace("#include \"dissolve.glsl\"", &effect);
    let page = fs::read_to_string(path).unwrap();
    let other_looks: String = page.split('`').filter(|span| span.starts_with("pixel = ")).collect();
    assert!(other_looks.contains("whiteout(") && other_looks.contains("rim("));
    let shader = format!("{}{other_looks}}}", shader.trim_end().strip_suffix('}').unwrap());

    let mut options = shaderc::CompileOptions::new().unwrap();
    options.set_target_env(shaderc::TargetEnv::OpenGL, shaderc::EnvVersion::OpenGL4_5 as u32);
    options.set_auto_bind_uniforms(true);
    options.set_auto_map_locations(true);
    options.set_warnings_as_errors();
    // shaderc makes SPIR-V, which OpenGL ES shaders can become only from version 3.10.
    for version in ["310 es", "330"] {
        let (source, kind) =
            (shader.replace("#version 300 es", &format!("#version {version}")), shaderc::ShaderKind::Fragment);
        let compiled =
            shaderc::Compiler::new().unwrap().compile_into_spirv(&source, kind, version, "main", Some(&options));
        compiled.unwrap_or_else(|error| panic!("{error}"));
    }
}
