//! Cells: squares of the screen, each with bounds on the field and the depth of one face there.
//!
//! The bounds depend on the camera and not on the threshold. For each threshold they say which
//! cells of which faces can show anything, and those are drawn as the face's own two triangles
//! through scissor rectangles. The triangles never change, so there are no new edges to crack, and
//! no new vertices to shift the texture.

use std::ops::Range;

use glam::{DVec2, Mat4, UVec2, Vec3};
use rayon::prelude::*;

use super::projection::Projection;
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
    /// Whether a fragment costs enough to pay for finer cells, and so more rectangles.
    pub costly: bool,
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
pub(super) struct Cell {
    pub field: [f32; 2],
    /// The furthest and the nearest. Greater is nearer.
    pub depth: [f32; 2],
    /// Whether the face fills the whole cell.
    pub filled: bool,
    /// A bit for each of the face's two triangles that reaches into it.
    pub triangles: u8,
    pub savings: Savings,
}

/// One face of one layer, as it lies on the screen.
pub struct Sheet {
    pub face: u32,
    pub front: bool,
    pub(super) columns: Range<u32>,
    pub(super) rows: Range<u32>,
    pub(super) cells: Vec<Option<Cell>>,
}

/// Cells to draw, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub corner: UVec2,
    pub size: UVec2,
    pub savings: Savings,
    /// As in a cell.
    pub triangles: u8,
}

impl Run {
    /// The rectangle that holds both, and whatever lies between them.
    pub fn joined(self, other: Self) -> Self {
        let corner = self.corner.min(other.corner);
        let size = (self.corner + self.size).max(other.corner + other.size) - corner;
        Self { corner, size, savings: Savings::default(), triangles: self.triangles | other.triangles }
    }

    /// Those of the face's six indices that it needs.
    pub fn indices(&self) -> Range<u32> {
        3 * self.triangles.trailing_zeros()..3 * (self.triangles.ilog2() + 1)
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
        let least = if textures.costly && shifts.len() == 1 { 8 } else { 16 };
        let side = ((pixels / 250_000.0).sqrt() as u32).next_power_of_two().max(least);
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

    /// The cells of `sheet` that can show, joined into rectangles and grouped by what they need.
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
                // The diagonal is straight, so a row that crosses it has an end on each side.
                let end = (column - sheet.columns.start) as usize;
                let triangles = [cells[end - alike.len()], cells[end - 1]]
                    .iter()
                    .flatten()
                    .fold(0, |all, cell| all | cell.triangles);
                let size = (UVec2::new(column, row + 1) * self.side).min(self.frame) - corner;
                let same = |run: &Run| (run.corner.x, run.size.x, run.savings) == (corner.x, size.x, savings);
                if let Some(&index) = above.iter().find(|&&index| same(&runs[index])) {
                    runs[index].size.y += size.y;
                    runs[index].triangles |= triangles;
                    open.push(index);
                } else {
                    open.push(runs.len());
                    runs.push(Run { corner, size, savings, triangles });
                }
            }
            std::mem::swap(&mut above, &mut open);
            open.clear();
        }
        runs.sort_by_key(|run| (run.savings, run.triangles));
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
