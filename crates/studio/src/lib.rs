//! The studio of Posewright: its server and its page.
