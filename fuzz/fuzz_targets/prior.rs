#![no_main]

posewright_fuzz::target!(prior);
