#![no_main]

posewright_fuzz::target!(aside);
