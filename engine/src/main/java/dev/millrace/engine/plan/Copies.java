package dev.millrace.engine.plan;

import java.util.Set;

/**
 * The columns that cross between the host and a stage's device, by name.
 *
 * @param uploaded the inputs that it reads and that no earlier stage has put on the device
 * @param downloaded the computed columns that a later stage needs on the host
 * @param resident the outputs that a later stage reads on the device
 */
public record Copies(Set<String> uploaded, Set<String> downloaded, Set<String> resident) {
    public static final Copies NONE = new Copies(Set.of(), Set.of(), Set.of());
}
