#![no_main]

posewright_fuzz::target!(humanoid_map);
