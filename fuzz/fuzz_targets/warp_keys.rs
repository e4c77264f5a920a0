#![no_main]

posewright_fuzz::target!(warp_keys);
