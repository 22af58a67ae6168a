//! Cells: squares of the screen, each with bounds on the field and the depth of one face there.
//!
//! The bounds depend on the camera and not on the threshold. For each threshold they say which
//! cells of which faces can show anything, and those are drawn as the face's own two triangles
//! through scissor rectangles. The triangles never change, so there are no new edges to crack, and
//! no new vertices to shift the texture.

use std::ops::Range;

use glam::{DMat3, DVec2, DVec3, DVec4, Mat4, UVec2, Vec3, Vec4Swizzles};
use rayon::prelude::*;

use super::{Extremes, SweepRamp};
use crate::scene::cube::Face;

/// What a cell's bounds are worked out from.
pub struct Textures<'a> {
    /// `None` where the mask is not laid by UV, and so could be anything in any cell.
    pub mask: Option<&'a Extremes>,
    pub mask_scale: f64,
    pub mask_has_mips: bool,
    pub sweep: SweepRamp,
    /// The base's alpha, if it has transparent parts to skip.
    pub alpha: Option<&'a Extremes>,
    pub base_size: DVec2,
    /// How much longer than its true length the device may take a pixel's footprint to be.
    pub footprint_margin: f64,
    /// Whether the field is read at the middle of the base's texels.
    pub snapped: bool,
}

/// What can be left out of the work in a rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Savings {
    /// Nothing in it has dissolved, so it needs no discard.
    pub intact: bool,
    /// The mask is magnified all over it, so only the first mip level is read.
    pub mask_magnified: bool,
    /// The same for the base.
    pub base_magnified: bool,
}

#[derive(Clone, Copy)]
struct Cell {
    field: [f32; 2],
    /// The furthest and the nearest. Greater is nearer.
    depth: [f32; 2],
    /// Whether the face fills the whole cell.
    filled: bool,
    savings: Savings,
}

/// One face of one layer, as it lies on the screen.
pub struct Sheet {
    pub face: u32,
    pub front: bool,
    columns: Range<u32>,
    rows: Range<u32>,
    cells: Vec<Option<Cell>>,
}

/// Cells to draw, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub corner: UVec2,
    pub size: UVec2,
    pub savings: Savings,
}

impl Run {
    /// The rectangle that holds both, and whatever lies between them.
    pub fn joined(self, other: Self) -> Self {
        let corner = self.corner.min(other.corner);
        let size = (self.corner + self.size).max(other.corner + other.size) - corner;
        Self { corner, size, savings: Savings::default() }
    }
}

/// Every layer's sheets, front faces first.
pub struct Cells {
    frame: UVec2,
    side: u32,
    pub layers: Vec<Vec<Sheet>>,
}

/// The thresholds between which a fragment may be only partly there.
#[derive(Clone, Copy)]
pub struct Cut {
    pub gone_below: f32,
    pub intact_from: f32,
}

impl Cells {
    pub fn new(faces: &[Face], view_projection: Mat4, shifts: &[Vec3], frame: UVec2, textures: &Textures) -> Self {
        // Larger cells for a huge frame or a deep stack keep the bookkeeping small.
        let pixels = f64::from(frame.element_product()) * shifts.len() as f64;
        let side = ((pixels / 250_000.0).sqrt() as u32).next_power_of_two().max(16);
        let layer = |&shift: &Vec3| {
            let sheet =
                |(index, face)| Projection::new(face, view_projection, shift, frame).sheet(index, side, textures);
            let mut sheets: Vec<_> = (0..).zip(faces).map(sheet).collect();
            sheets.sort_by_key(|sheet| !sheet.front);
            sheets
        };
        Self { frame, side, layers: shifts.par_iter().map(layer).collect() }
    }

    /// For each cell of the frame, the depth behind which an intact face hides everything.
    pub fn horizon(&self, cut: Cut) -> Vec<f32> {
        let mut horizon = vec![0.0_f32; (self.columns() * self.frame.y.div_ceil(self.side)) as usize];
        for sheet in self.layers.iter().flatten() {
            for (row, cells) in sheet.rows() {
                let depths = &mut horizon[(row * self.columns() + sheet.columns.start) as usize..];
                for (cell, depth) in cells.iter().zip(depths) {
                    if let Some(cell) = cell.as_ref().filter(|cell| cell.filled && cell.field[0] >= cut.intact_from) {
                        *depth = depth.max(cell.depth[0]);
                    }
                }
            }
        }
        horizon
    }

    /// The cells of `sheet` that can show, joined into rectangles and grouped by their savings.
    /// Only the `wanted` savings are told apart, since each kind splits the rectangles further.
    pub fn runs(&self, sheet: &Sheet, cut: Cut, horizon: Option<&[f32]>, wanted: Savings) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        let (mut above, mut open) = (Vec::<usize>::new(), Vec::new());
        let mut kinds = Vec::new();
        for (row, cells) in sheet.rows() {
            kinds.clear();
            kinds.extend(sheet.columns.clone().zip(cells).map(|(column, cell)| {
                let hidden = |cell: &Cell| {
                    horizon.is_some_and(|depths| cell.depth[1] < depths[(row * self.columns() + column) as usize])
                };
                cell.filter(|cell| cell.field[1] >= cut.gone_below && !hidden(cell)).map(|cell| Savings {
                    intact: wanted.intact && cell.field[0] >= cut.intact_from,
                    mask_magnified: wanted.mask_magnified && cell.savings.mask_magnified,
                    base_magnified: wanted.base_magnified && cell.savings.base_magnified,
                })
            }));
            let mut column = sheet.columns.start;
            for alike in kinds.chunk_by(|a, b| a == b) {
                let corner = UVec2::new(column, row) * self.side;
                column += alike.len() as u32;
                let Some(savings) = alike[0] else { continue };
                let size = (UVec2::new(column, row + 1) * self.side).min(self.frame) - corner;
                let same = |run: &Run| (run.corner.x, run.size.x, run.savings) == (corner.x, size.x, savings);
                if let Some(&index) = above.iter().find(|&&index| same(&runs[index])) {
                    runs[index].size.y += size.y;
                    open.push(index);
                } else {
                    open.push(runs.len());
                    runs.push(Run { corner, size, savings });
                }
            }
            std::mem::swap(&mut above, &mut open);
            open.clear();
        }
        runs.sort_by_key(|run| run.savings);
        runs
    }

    fn columns(&self) -> u32 {
        self.frame.x.div_ceil(self.side)
    }
}

impl Sheet {
    fn rows(&self) -> impl Iterator<Item = (u32, &[Option<Cell>])> {
        self.rows.clone().zip(self.cells.chunks(self.columns.len().max(1)))
    }
}

/// The map between a face and the screen.
struct Projection<'a> {
    face: &'a Face,
    frame: DVec2,
    /// From `(u, v, 1)` to `(x, y, 1) × w`, in pixels.
    to_screen: DMat3,
    /// From `(x, y, 1)` to `(u, v, 1) / w`.
    to_face: DMat3,
    /// Its dot product with `(u, v, 1) / w` is the depth.
    depth: DVec3,
}

impl<'a> Projection<'a> {
    fn new(face: &'a Face, view_projection: Mat4, shift: Vec3, frame: UVec2) -> Self {
        let frame = frame.as_dvec2();
        let clip = [face.right.extend(0.0), face.down.extend(0.0), (face.corner + shift).extend(1.0)]
            .map(|it| view_projection.as_dmat4() * it.as_dvec4());
        let [u, v, origin] = clip.map(|it: DVec4| ((it.xy() + it.w) * frame / 2.0).extend(it.w));
        let to_screen = DMat3::from_cols(u, v, origin);
        Self { face, frame, to_screen, to_face: to_screen.inverse(), depth: clip.map(|it| it.z).into() }
    }

    fn sheet(&self, face: u32, side: u32, textures: &Textures) -> Sheet {
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|uv| self.to_screen * uv.extend(1.0));
        // A face that passes behind the camera can reach anywhere on the screen.
        let (low, high) = if corners.iter().all(|it| it.z > 0.0) {
            span(corners.map(|it| it.truncate() / it.z))
        } else {
            (DVec2::ZERO, self.frame)
        };
        let [first, end] = [low - 1.0, high + 1.0].map(|at| at.clamp(DVec2::ZERO, self.frame) / f64::from(side));
        let (columns, rows) = (first.x as u32..end.x.ceil() as u32, first.y as u32..end.y.ceil() as u32);
        let cell = |index: u32| {
            let at =
                UVec2::new(columns.start + index % columns.len() as u32, rows.start + index / columns.len() as u32);
            self.cell((at * side).as_dvec2(), f64::from(side), textures)
        };
        let cells = (0..(columns.len() * rows.len()) as u32).into_par_iter().with_min_len(256).map(cell).collect();
        Sheet { face, front: self.to_screen.determinant() > 0.0, columns, rows, cells }
    }

    /// The bounds in the square at `corner`, or `None` if the face shows nothing there.
    fn cell(&self, corner: DVec2, side: f64, textures: &Textures) -> Option<Cell> {
        // Samples lie inside the square. The margin covers the rasteriser's rounding of vertices.
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
            .map(|it| self.to_face * (corner - 0.1 + it * (side + 0.2)).extend(1.0));
        let edges = corners.map(|it| DVec4::new(it.x, it.y, it.z - it.x, it.z - it.y));
        if edges.into_iter().reduce(DVec4::max)?.min_element() < 0.0 {
            return None;
        }
        let [least, most] =
            [f64::min, f64::max].map(|pick| corners.map(|it| it.z).into_iter().fold(corners[0].z, pick));
        if !(self.to_face.is_finite() && least > 0.0 && most < 2.0 * least) {
            // On or near the face's horizon, nothing useful can be said.
            return Some(Cell {
                field: [f32::MIN, f32::MAX],
                depth: [0.0, f32::MAX],
                filled: false,
                savings: Savings::default(),
            });
        }

        let (low, high) = span(corners.map(|it| it.truncate() / it.z));
        // The most that u and v change for one pixel across, and for one down.
        let steps = [self.to_face.x_axis, self.to_face.y_axis].map(|axis| {
            span(corners.map(|it| (axis.truncate() * it.z - it.truncate() * axis.z).abs())).1 / (least * least)
        });
        let footprint =
            |size: DVec2| textures.footprint_margin * (steps[0] * size).length().max((steps[1] * size).length());
        let base_footprint = footprint(textures.base_size);
        if textures.alpha.is_some_and(|alpha| alpha.filtered(low, high, base_footprint, false)[1] == 0.0) {
            return None;
        }

        let snap = if textures.snapped { textures.base_size.recip() } else { DVec2::ZERO };
        let (low, high, scale) = (low - snap, high + snap, textures.mask_scale);
        let mask_footprint = match textures.mask {
            _ if !textures.mask_has_mips => 0.0,
            Some(mask) => footprint(mask.size() * scale),
            None => f64::MAX,
        };
        let mask = textures
            .mask
            .map_or([0.0, 1.0], |mask| mask.filtered(low * scale, high * scale, mask_footprint, scale > 1.0));
        let [from, to] = [low, high].map(|uv| self.face.at(uv.as_vec2()));
        let field = textures.sweep.bound(mask, from.midpoint(to), from.distance(to) / 2.0);

        let (far, near) = span(corners.map(|it| DVec2::splat(self.depth.dot(it))));
        let unclipped = far.x > 0.0 && near.x < 1.0;
        Some(Cell {
            field,
            // The margins cover rounding, and the nudge that scene.vert gives the deepest layer.
            depth: [(far.x * 0.994) as f32, (near.x * 1.0001) as f32],
            filled: unclipped && edges.iter().all(|it| it.min_element() > 0.0),
            savings: Savings {
                intact: false,
                mask_magnified: mask_footprint < 1.0,
                base_magnified: base_footprint < 1.0,
            },
        })
    }
}

fn span(points: [DVec2; 4]) -> (DVec2, DVec2) {
    points.iter().fold((points[0], points[0]), |(low, high), &at| (low.min(at), high.max(at)))
}
