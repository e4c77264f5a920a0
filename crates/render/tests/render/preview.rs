use std::io::Cursor;

use posewright_core::{Landmark, Take, Vec3};
use posewright_render::{Figure, PreviewOptions, RenderError, contact_sheet, gif, mannequin};
use posewright_sample::Action;

use crate::faulty_report;

fn options(change: impl FnOnce(&mut PreviewOptions)) -> PreviewOptions {
    let mut options = PreviewOptions::default();
    (options.height, options.frames) = (200, 1);
    change(&mut options);
    options
}

fn wooden(action: Action, seconds: f64) -> Figure {
    let clip = action.clip(seconds, 30.0);
    Figure::skinned("wood", &clip, mannequin(clip.skeleton()))
}

/// The pixels of a one-figure sheet's cell at `time`, above any legend.
fn cell(figure: &Figure, time: f64) -> Vec<[u8; 3]> {
    let mut bytes = Vec::new();
    contact_sheet(std::slice::from_ref(figure), &options(|options| options.start = time), &mut bytes).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    pixels.as_chunks().0[..width * 218].to_vec()
}

/// Whether there is any blue, red and yellow.
fn states(pixels: &[[u8; 3]]) -> [bool; 3] {
    let any = |is: fn(&[u8; 3]) -> bool| pixels.iter().any(is);
    [any(|p| p[2] > 170 && p[0] < 80), any(|p| p[0] > 170 && p[1] < 70), any(|p| p[1] > 150 && p[2] < 50)]
}

#[test]
fn joints_take_the_colour_of_their_state_at_that_time() {
    let clip = Action::Stand.clip(1.0, 30.0);
    for plain in [wooden(Action::Stand, 1.0), Figure::skeleton("", &clip), Figure::sticks("", &clip.to_take())] {
        assert_eq!(states(&cell(&plain, 0.55)), [false; 3]);
        let figure = plain.with_report(&faulty_report(&clip));
        assert_eq!(states(&cell(&figure, 0.0)), [true, false, false]);
        assert_eq!(states(&cell(&figure, 0.55)), [true; 3]);
    }
}

#[test]
fn a_missing_point_is_drawn_in_yellow_where_repair_put_it() {
    let clip = Action::Stand.clip(0.0, 30.0);
    let mut frame = clip.to_take().frames().next().unwrap();
    frame.points[Landmark::LeftHand] = Vec3::NAN;
    let names = Landmark::BODY.iter().map(Landmark::to_string).collect();
    let take = Take::new(names, vec![7.0], Landmark::BODY.iter().map(|&joint| frame.points[joint]).collect()).unwrap();
    let mut report = faulty_report(&clip);
    report.verdicts[Landmark::LeftHand.index()] = posewright_core::Verdict::UNDETECTED;
    assert_eq!(states(&cell(&Figure::sticks("", &take).with_report(&report), 0.0)), [true, false, true]);
}

#[test]
fn the_camera_keeps_a_walker_in_view() {
    let figure = wooden(Action::Walk, 20.0);
    for time in [0.0, 10.0, 19.0] {
        let wood = cell(&figure, time).iter().filter(|pixel| pixel[0] > pixel[2].saturating_add(40)).count();
        assert!(wood > 1500, "{wood} pixels of wood at {time} s");
    }
}

#[test]
fn a_gif_lasts_as_long_as_its_longest_figure_and_repeats_exactly() {
    let figures = [wooden(Action::Wave, 0.3), Figure::skeleton("bones", &Action::Walk.clip(1.0, 120.0))];
    let options = options(|options| (options.height, options.fps) = (64, 30.0));
    let (mut bytes, mut again, mut told) = (Vec::new(), Vec::new(), (0, 0));
    gif(&figures, &options, &mut bytes, &mut |done, all| told = (done, all)).unwrap();
    gif(&figures, &options, &mut again, &mut |_, _| {}).unwrap();
    assert!(bytes == again);
    let frames = ::gif::Decoder::new(&bytes[..]).unwrap().into_iter();
    let delays: Vec<u16> = frames.map(|frame| frame.unwrap().delay).collect();
    assert_eq!((delays.len(), told), (31, (31, 31)));
    assert_eq!(delays[..30].iter().sum::<u16>(), 100);
}

#[test]
fn empty_and_wild_takes_are_drawn_from_any_side() {
    for point in [Vec3::NAN, Vec3::ZERO, Vec3::splat(1e30), Vec3::MAX] {
        let take = Take::new(vec!["Hips".into(), "a".into()], vec![0.0, 0.1], vec![point, point, -point, point]);
        let figures = [Figure::sticks("\u{0}長".repeat(500), &take.unwrap())];
        for elevation in [-1.0, 0.0, std::f32::consts::FRAC_PI_2] {
            let (options, mut bytes) =
                (options(|options| (options.height, options.elevation) = (64, elevation)), vec![]);
            gif(&figures, &options, &mut bytes, &mut |_, _| {}).unwrap();
            assert_eq!(::gif::Decoder::new(&bytes[..]).unwrap().into_iter().flatten().count(), 3);
        }
    }
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let sheet = |figures: &[Figure], options| contact_sheet(figures, &options, &mut Vec::new()).unwrap_err();
    let figures = [wooden(Action::Stand, 1.0)];
    assert!(matches!(sheet(&[], options(|_| {})), RenderError::NoFigures));
    let changes: [fn(&mut PreviewOptions); 5] =
        [|o| o.height = 0, |o| o.frames = 0, |o| o.fps = f64::NAN, |o| o.start = 2.0, |o| o.end = Some(-1.0)];
    for change in changes {
        assert!(matches!(sheet(&figures, options(change)), RenderError::Option { .. }));
    }
    assert!(matches!(sheet(&figures, options(|o| (o.height, o.frames) = (1440, 256))), RenderError::TooLarge { .. }));

    let clip = Action::Stand.clip(3600.0, 0.01);
    let long = gif(&[Figure::skeleton("", &clip)], &options(|_| {}), &mut Vec::new(), &mut |_, _| {});
    assert!(matches!(long, Err(RenderError::TooLong { .. })));
    let mut meshes = mannequin(clip.skeleton());
    meshes[0].joints[0][0] = 999;
    assert!(matches!(sheet(&[Figure::skinned("", &clip, meshes)], options(|_| {})), RenderError::Mesh(_)));
}
