package dev.millrace.engine.device;

import java.util.List;

/**
 * What an exact device name stands for: one CPU lane, or one GPU with its streams. Its lanes bear its name.
 *
 * @param name its type and index, such as {@code cuda:0}
 * @param model what it is; units of one model share their measured rates
 * @param memoryBytes how much of its own memory a run may take
 */
public record Unit(String name, String model, List<Lane> lanes, long memoryBytes) {
    public static List<String> namesOf(List<Lane> lanes) {
        return lanes.stream().map(Lane::toString).distinct().toList();
    }
}
