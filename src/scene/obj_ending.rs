//! Telling an OBJ that was cut off from one that merely lacks its last newline.
//!
//! The format has no end marker, and half of a line is often a valid line: `f 17 18 1` may have been
//! `f 17 18 19`. So an unfinished last line is held against the rest of the file.

/// Whether the `last` statement, which has no newline, is likely to be only the start of what was written.
pub fn is_cut<'a>(last: (&str, &[&str]), faces_before: impl Iterator<Item = Vec<&'a str>>, vertices: usize) -> bool {
    let uses = |corner: &str, vertex: usize| corner.split('/').next().and_then(|it| it.parse().ok()) == Some(vertex);
    let corners = match last {
        ("f", corners) if corners.len() >= 3 => corners,
        // The faces may have come first.
        ("v", [_, _, _, ..]) => return !faces_before.flatten().any(|corner| uses(corner, vertices + 1)),
        // These are written for faces that follow, and so is the start of any keyword.
        (keyword, _) => {
            return !keyword.is_empty() && ["f", "vt", "vn", "usemtl"].iter().any(|it| it.starts_with(keyword));
        }
    };
    let (first, previous, end) = (corners[0], corners[corners.len() - 2], corners[corners.len() - 1]);
    let is_start_of = |whole: &str, part: &str| whole != part && whole.starts_with(part);
    let shape = |corner: &str| corner.split('/').map(str::is_empty).collect::<Vec<_>>();
    let part = |corner, index: usize| str::split(corner, '/').nth(index).unwrap_or_default();
    // Every corner of a face has the same parts. Those of a flat face have the same normal, and many
    // files number a corner's texture coordinates and normal as they do its position.
    let loses_its_normal = part(first, 2) == part(previous, 2) && is_start_of(part(first, 2), part(end, 2));
    let is_in_step = |index| [first, previous].iter().all(|corner| part(corner, index) == part(corner, 0));
    let falls_behind = |index| is_in_step(index) && is_start_of(part(end, 0), part(end, index));
    if shape(end) != shape(first) || loses_its_normal || falls_behind(1) || falls_behind(2) {
        return true;
    }

    let uses_last_vertex = |corner: &&str| corner.starts_with('-') || uses(corner, vertices);
    let (mut all_are_used, mut fewest_corners, mut faces) = (corners.iter().any(uses_last_vertex), usize::MAX, 0);
    let (mut fits_as_written, mut fits_if_longer) = (false, false);
    let (mut is_closed, mut faces_at_ends) = (false, [0, 0]);
    for face in faces_before {
        all_are_used = all_are_used || face.iter().any(uses_last_vertex);
        (fewest_corners, faces) = (fewest_corners.min(face.len()), faces + 1);
        for (&a, &b) in face.iter().zip(face.iter().cycle().skip(1)) {
            // A neighbour runs their common edge the other way.
            let across = [(b == previous).then_some(a), (a == first).then_some(b)];
            fits_as_written |= across.contains(&Some(end));
            is_closed |= (a, b) == (first, end);
            faces_at_ends = [faces_at_ends[0] + usize::from(a == first), faces_at_ends[1] + usize::from(a == end)];
            fits_if_longer |= across.into_iter().flatten().any(|corner| is_start_of(corner, end));
        }
    }
    // A file of a few lines may have been typed, and follows no such habits.
    let is_exported = faces >= 5 || vertices > 16;
    // A quad that has lost a corner leaves its diagonal open, in the midst of its neighbours. A blade's tip has one.
    let lacks_a_corner =
        faces >= 5 && corners.len() < fewest_corners && !is_closed && faces_at_ends.iter().any(|&it| it > 1);
    (fits_if_longer && !fits_as_written) || (is_exported && !all_are_used) || lacks_a_corner
}
