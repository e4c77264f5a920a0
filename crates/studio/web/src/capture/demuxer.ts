/** The parts of Mediabunny that read video, named so that the build leaves out the rest. */

export { BlobSource, CanvasSink, Input, MATROSKA, MP4, QTFF, WEBM } from "mediabunny";
