package dev.millrace.scheduler;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Finds a cheap placement by simulated annealing. It is seeded, so the same rates always give the same plan. */
final class Search {
    private static final int MOVES_PER_CHOICE = 300;

    /** A move costs time in proportion to the number of stages, so a huge graph gets fewer. */
    private static final int MOST_STAGE_VISITS = 200_000;

    private static final double FIRST_TEMPERATURE = 0.3;

    /** Stages that share a site, and the sites that they may have, of which the first is preferred. */
    record Choice(List<Integer> stages, List<Site> sites) {
        void assign(Site site, List<Site> placement) {
            if (sites.contains(site)) {
                stages.forEach(stage -> placement.set(stage, site));
            }
        }
    }

    private Search() {}

    /** Changes the sites of the stages that have a choice. */
    static List<Site> best(List<Site> start, List<Choice> choices, ToDoubleFunction<List<Site>> score) {
        // Copies make single moves look bad, so the search begins with everything on the best single site.
        List<Site> best = Stream.concat(
                        Stream.of(start),
                        choices.stream()
                                .flatMap(choice -> choice.sites().stream())
                                .distinct()
                                .map(site -> moved(start, choices, site)))
                .min(Comparator.comparingDouble(score))
                .orElseThrow();
        double bestScore = score.applyAsDouble(best);
        List<Site> current = best;
        double currentScore = bestScore;
        SplittableRandom random = new SplittableRandom(1);
        int moves = Math.min(MOVES_PER_CHOICE * choices.size(), MOST_STAGE_VISITS / start.size());
        for (int move = 0; move < moves; move++) {
            List<Site> next = nudged(current, choices, random);
            next = random.nextInt(3) == 0 ? nudged(next, choices, random) : next;
            double nextScore = score.applyAsDouble(next);
            double temperature = FIRST_TEMPERATURE * (moves - move) / moves;
            if (Math.log(nextScore / currentScore) <= temperature * random.nextExponential()) {
                current = next;
                currentScore = nextScore;
            }
            if (nextScore < bestScore) {
                best = next;
                bestScore = nextScore;
            }
        }
        return best;
    }

    /** Moves one choice, or a few that follow one another. */
    private static List<Site> nudged(List<Site> placement, List<Choice> choices, SplittableRandom random) {
        int first = random.nextInt(choices.size());
        int end = Math.min(choices.size(), first + 1 + (int) random.nextExponential());
        List<Site> sites = choices.get(first).sites();
        return moved(placement, choices.subList(first, end), sites.get(random.nextInt(sites.size())));
    }

    static List<Site> moved(List<Site> placement, List<Choice> choices, Site site) {
        List<Site> changed = new ArrayList<>(placement);
        choices.forEach(choice -> choice.assign(site, changed));
        return changed;
    }
}
