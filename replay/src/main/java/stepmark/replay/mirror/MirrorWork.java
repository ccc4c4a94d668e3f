package stepmark.replay.mirror;

/** Something that a mirror has not finished, and whether anything stands in its way. */
public record MirrorWork(String description, boolean blocked) {}
