#![no_main]

posewright_fuzz::target!(table);
