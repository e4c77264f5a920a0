#![no_main]

posewright_fuzz::target!(c3d);
