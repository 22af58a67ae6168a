//! Cells: small rectangles of the screen, each with bounds on the field and the depth of one face there.
//!
//! The bounds depend on the camera and not on the threshold. For each threshold they say which
//! cells of which faces can show anything, and those are drawn as the face's own two triangles
//! through scissor rectangles. The triangles never change, so there are no new edges to crack, and
//! no new vertices to shift the texture.

use glam::{DVec2, Mat4, UVec2, Vec3};
use rayon::prelude::*;

use super::projection::Projection;
use super::sheet::{Sheet, shield_the_backs};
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
    /// Whether finer cells would spare enough work to pay for their rectangles.
    pub fine: bool,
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

impl Savings {
    /// A byte that is never 0, so that a row of them can be worked out many at a time.
    pub(super) fn bits(self) -> u8 {
        0x80 | u8::from(self.intact) | u8::from(self.mask_magnified) << 1 | u8::from(self.base_magnified) << 2
    }

    fn from_bits(bits: u8) -> Self {
        Self { intact: bits & 1 != 0, mask_magnified: bits & 2 != 0, base_magnified: bits & 4 != 0 }
    }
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

    /// Whether it needs the face's first or second triangle.
    pub fn needs(&self, triangle: u32) -> bool {
        self.triangles >> triangle & 1 != 0
    }
}

/// Every layer's sheets, front faces first.
pub struct Cells {
    frame: UVec2,
    cell: UVec2,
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
        let least = if textures.fine && shifts.len() == 1 { 8 } else { 16 };
        let side = ((pixels / 250_000.0).sqrt() as u32).next_power_of_two().max(least);
        // Narrow cells end a rectangle more exactly, and it is low ones that make more rectangles.
        let cell = UVec2::new(side / 2, side);
        let layer = |&shift: &Vec3| {
            let sheet =
                |(index, face)| Projection::new(face, view_projection, shift, frame).sheet(index, cell, textures);
            let mut sheets: Vec<_> = (0..).zip(faces).map(sheet).collect();
            sheets.sort_by_key(|sheet| !sheet.front);
            shield_the_backs(&mut sheets);
            sheets
        };
        Self { frame, cell, layers: shifts.par_iter().map(layer).collect() }
    }

    /// For each cell of the frame, the depth behind which a face of any layer hides everything, its
    /// field there being at least `hides_from`.
    fn horizon(&self, hides_from: f32) -> Vec<f32> {
        let mut horizon = vec![0.0_f32; (self.columns() * self.frame.y.div_ceil(self.cell.y)) as usize];
        // Within one layer the shields say it all.
        for sheet in self.layers.iter().flatten().filter(|_| self.layers.len() > 1) {
            for (row, cells) in sheet.rows() {
                let depths = &mut horizon[(row * self.columns() + sheet.columns.start) as usize..];
                for ((&lowest, &from), depth) in
                    sheet.lowest[cells.clone()].iter().zip(&sheet.covers_from[cells]).zip(depths)
                {
                    *depth = depth.max(if lowest >= hides_from { from } else { 0.0 });
                }
            }
        }
        horizon
    }

    /// The cells that can show at this cut. Unless the faces are `opaque`, none hides another.
    pub fn showing(&self, cut: Cut, opaque: bool) -> Showing<'_> {
        let hides_from = if opaque { cut.intact_from } else { f32::INFINITY };
        Showing { cells: self, cut, hides_from, horizon: self.horizon(hides_from) }
    }

    fn columns(&self) -> u32 {
        self.frame.x.div_ceil(self.cell.x)
    }
}

/// The cells at one threshold.
pub struct Showing<'a> {
    cells: &'a Cells,
    cut: Cut,
    hides_from: f32,
    horizon: Vec<f32>,
}

impl Showing<'_> {
    /// Whether any cell is hidden by another.
    pub fn hides_any(&self) -> bool {
        let mut shields =
            self.cells.layers.iter().flatten().filter(|sheet| !sheet.front).flat_map(|sheet| &sheet.shield);
        self.horizon.iter().any(|&depth| depth > 0.0) || shields.any(|&shield| shield >= self.hides_from)
    }

    /// The cells of `sheet` that can show, joined into rectangles and grouped by what they need.
    /// Only the `wanted` savings are told apart, since each kind splits the rectangles further.
    pub fn runs(&self, sheet: &Sheet, wanted: Savings) -> Vec<Run> {
        let (frame, cell, cut) = (self.cells.frame, self.cells.cell, self.cut);
        let mut runs: Vec<Run> = Vec::new();
        let (mut above, mut open) = (Vec::<usize>::new(), Vec::new());
        let mut kinds = vec![0; sheet.columns.len()];
        for (row, cells) in sheet.rows() {
            let horizon = &self.horizon[(row * self.cells.columns() + sheet.columns.start) as usize..][..kinds.len()];
            let [lowest, highest, shield, nearest] = [&sheet.lowest, &sheet.highest, &sheet.shield, &sheet.nearest]
                .map(|list| &list[cells.start..][..kinds.len()]);
            let (savings, triangles) = (&sheet.savings[cells.start..][..kinds.len()], &sheet.triangles[cells]);
            for i in 0..kinds.len() {
                let shows = (highest[i] >= cut.gone_below) & (shield[i] < self.hides_from) & (nearest[i] >= horizon[i]);
                kinds[i] = u8::from(shows) * ((savings[i] | u8::from(lowest[i] >= cut.intact_from)) & wanted.bits());
            }
            let mut column = sheet.columns.start;
            for alike in kinds.chunk_by(|a, b| a == b) {
                let corner = UVec2::new(column, row) * cell;
                column += alike.len() as u32;
                if alike[0] == 0 {
                    continue;
                }
                // The diagonal is straight, so a row that crosses it has an end on each side.
                let end = (column - sheet.columns.start) as usize;
                let (savings, triangles) =
                    (Savings::from_bits(alike[0]), triangles[end - alike.len()] | triangles[end - 1]);
                let size = (UVec2::new(column, row + 1) * cell).min(frame) - corner;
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
        runs.sort_by_key(|run| run.savings);
        runs
    }
}
