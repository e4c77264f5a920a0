//! PNG, JPEG and WebP textures, at the size that a preview needs.

use std::io::Cursor;

use posewright_core::Texture;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// A wider or taller image, in pixels, is not decoded.
const LARGEST_SIDE: usize = 8192;
/// A wider or taller image, in pixels, is shrunk by a whole factor.
const KEPT_SIDE: usize = 1024;

/// The image, unless it is damaged, too large or of another kind. It has holes where it is under half opaque.
pub(crate) fn decode(bytes: &[u8]) -> Option<Texture> {
    shrunk(bytes, KEPT_SIDE)
}

/// The image at its full size, as a PNG or a JPEG, which every program reads.
pub(super) fn portable(bytes: &[u8]) -> Option<std::sync::Arc<[u8]>> {
    match bytes.first_chunk()? {
        b"RIFF" => Some(crate::glb::encode_png(&shrunk(bytes, LARGEST_SIDE)?).ok()?.into()),
        b"\x89PNG" | [0xFF, 0xD8, ..] => Some(bytes.into()),
        _ => None,
    }
}

fn shrunk(bytes: &[u8], side: usize) -> Option<Texture> {
    let (samples, width, height) = match bytes.first_chunk()? {
        b"\x89PNG" => png(bytes)?,
        b"RIFF" => webp(bytes)?,
        _ => jpeg(bytes)?,
    };
    let channels = samples.len().checked_div(width * height).filter(|channels| (1..=4).contains(channels))?;
    let factor = width.max(height).div_ceil(side);
    let (columns, rows) = (width.div_ceil(factor), height.div_ceil(factor));
    let colour = if channels < 3 { [0, 0, 0, channels - 1] } else { [0, 1, 2, channels - 1] };
    let block_mean = |block: usize| {
        let (left, top, mut sum, mut count) = (block % columns * factor, block / columns * factor, [0; 4], 0);
        for y in top..height.min(top + factor) {
            for x in left..width.min(left + factor) {
                let pixel = &samples[(y * width + x) * channels..];
                sum = std::array::from_fn(|part| sum[part] + u32::from(pixel[colour[part]]));
                count += 1;
            }
        }
        sum.map(|sum| (sum / count) as u8)
    };
    let split = |[red, green, blue, opacity]: [u8; 4]| ([red, green, blue], channels % 2 == 0 && opacity < 128);
    let (pixels, holes): (_, Vec<bool>) = (0..columns * rows).map(block_mean).map(split).unzip();
    let holes = if holes.contains(&true) { holes } else { Vec::new() };
    Some(Texture { width: columns as u32, height: rows as u32, pixels, holes })
}

fn png(bytes: &[u8]) -> Option<(Vec<u8>, usize, usize)> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = (reader.info().width as usize, reader.info().height as usize);
    if width.max(height) > LARGEST_SIDE {
        return None;
    }
    let mut samples = vec![0; reader.output_buffer_size()?];
    reader.next_frame(&mut samples).ok()?;
    Some((samples, width, height))
}

fn jpeg(bytes: &[u8]) -> Option<(Vec<u8>, usize, usize)> {
    let options = DecoderOptions::default().set_max_width(LARGEST_SIDE).set_max_height(LARGEST_SIDE);
    let mut decoder =
        JpegDecoder::new_with_options(Cursor::new(bytes), options.jpeg_set_out_colorspace(ColorSpace::RGB));
    let samples = decoder.decode().ok()?;
    let (width, height) = decoder.dimensions()?;
    Some((samples, width, height))
}

fn webp(bytes: &[u8]) -> Option<(Vec<u8>, usize, usize)> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).ok()?;
    let (width, height) = decoder.dimensions();
    let mut samples = vec![0; decoder.output_buffer_size().filter(|_| width.max(height) as usize <= LARGEST_SIDE)?];
    decoder.read_image(&mut samples).ok()?;
    Some((samples, width as usize, height as usize))
}
