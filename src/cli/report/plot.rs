//! Line plots as SVG, in black on white. The page's style swaps those two for its own.

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use super::words::power_of_ten;

/// What every file of a report starts with.
pub const MARK: &str = "<!-- solve2048 report -->\n";
/// Without the legend.
const SIZE: (u32, u32) = (660, 400);
const LEAST_LEGEND_WIDTH: u32 = 200;
/// In the legend: the stroke of a curve's colour, and each letter of its name.
const STROKE_WIDTH: u32 = 30;
const LETTER_WIDTH: u32 = 9;
pub const MOST_CURVES: usize = 8;
/// Told apart on white and on near black.
const COLOURS: [RGBColor; MOST_CURVES] = [
    RGBColor(46, 134, 222),
    RGBColor(230, 126, 34),
    RGBColor(39, 174, 96),
    RGBColor(214, 69, 101),
    RGBColor(155, 109, 214),
    RGBColor(22, 170, 180),
    RGBColor(181, 160, 40),
    RGBColor(140, 140, 140),
];
/// With more points than this, marks would hide the line.
const MOST_MARKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    /// From 0 to 1.
    Share,
    Log,
    /// Marked at the powers of two.
    Tile,
}

pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

pub struct Plot {
    /// For its file.
    pub name: String,
    pub title: String,
    svg: String,
}

impl Series {
    pub fn new(name: &str, mut points: Vec<(f64, f64)>) -> Self {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.dedup_by_key(|point| point.0);
        Self { name: name.into(), points }
    }
}

impl Scale {
    fn place(self, value: f64) -> f64 {
        match self {
            Self::Log => value.log10(),
            Self::Tile => value.log2(),
            Self::Linear | Self::Share => value.clamp(-1e18, 1e18),
        }
    }

    fn range(self, values: impl Iterator<Item = f64>) -> std::ops::Range<f64> {
        let (least, most) = values
            .map(|value| self.place(value))
            .fold((f64::MAX, f64::MIN), |(a, b), at| (a.min(at), b.max(at)));
        match self {
            Self::Share => 0.0..1.0,
            _ if least > most => 0.0..1.0,
            _ => least.floor()..most.ceil().max(least.floor() + 1.0),
        }
    }

    fn label(self, place: f64) -> String {
        match self {
            Self::Log | Self::Tile if place.fract() != 0.0 => String::new(),
            Self::Tile => place.exp2().round().to_string(),
            Self::Log if place > 3.0 => power_of_ten(place as i32),
            Self::Log => 10f64.powf(place).round().to_string(),
            Self::Share => format!("{place:.1}"),
            Self::Linear => place.to_string(),
        }
    }
}

impl Plot {
    pub fn new(name: &str, title: &str, axes: [(&str, Scale); 2], series: &[Series]) -> Self {
        let mut svg = String::new();
        let letters = series.iter().map(|series| series.name.chars().count() as u32).max().unwrap_or(0);
        let width = SIZE.0 + LEAST_LEGEND_WIDTH.max(STROKE_WIDTH + LETTER_WIDTH * letters);
        draw(SVGBackend::with_string(&mut svg, (width, SIZE.1)), axes, series)
            .expect("a string can be drawn on");
        Self::drawn(name, title, svg)
    }

    pub fn drawn(name: &str, title: &str, svg: String) -> Self {
        Self { name: name.into(), title: title.into(), svg }
    }

    pub fn markup(&self) -> Markup {
        html! { div role="img" aria-label=(self.title) { (PreEscaped(&self.svg)) } }
    }

    pub fn file(&self) -> String {
        format!("{MARK}{}", self.svg)
    }
}

fn draw(
    backend: SVGBackend,
    [(x_name, x), (y_name, y)]: [(&str, Scale); 2],
    series: &[Series],
) -> Result<(), Box<dyn std::error::Error>> {
    let (whole, font) = (backend.into_drawing_area(), ("sans-serif", 17));
    whole.fill(&WHITE)?;
    let (area, legend) = whole.split_horizontally(SIZE.0);
    let points = || series.iter().flat_map(|series| &series.points);
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .x_label_area_size(46)
        .y_label_area_size(64)
        .build_cartesian_2d(x.range(points().map(|point| point.0)), y.range(points().map(|point| point.1)))?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.12))
        .label_style(font)
        .x_desc(x_name)
        .y_desc(y_name)
        .x_label_formatter(&|&place| x.label(place))
        .y_label_formatter(&|&place| y.label(place))
        .draw()?;
    for ((series, colour), row) in series.iter().zip(COLOURS).zip(1..) {
        let points = series.points.iter().map(|point| (x.place(point.0), y.place(point.1)));
        let marks = if series.points.len() > MOST_MARKS { 0 } else { 3 };
        chart.draw_series(LineSeries::new(points, colour.filled().stroke_width(2)).point_size(marks))?;
        legend.draw(&PathElement::new([(4, 24 * row + 6), (24, 24 * row + 6)], colour.stroke_width(3)))?;
        legend.draw(&Text::new(series.name.as_str(), (STROKE_WIDTH as i32, 24 * row), font))?;
    }
    Ok(whole.present()?)
}
