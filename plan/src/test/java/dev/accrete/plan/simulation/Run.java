package dev.accrete.plan.simulation;

import dev.accrete.plan.Plan;
import dev.accrete.plan.action.Action;
import dev.accrete.plan.facts.Activity;
import dev.accrete.plan.facts.Requests;
import dev.accrete.plan.facts.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** One seeded run: a stormy time, then a calm in which the table has to come to rest, then a person who ends every hold. */
final class Run {
    private static final int MOST_STEPS_TO_REST = 400;
    private static final int MOST_ROUNDS = 40;

    private final World world;
    private final Chance chance;
    private final Invariants invariants;
    private final Map<String, Integer> actions = new TreeMap<>();
    /** The steps of controllers that were frozen and replaced. Each may still be taken. */
    private final List<Runnable> frozen = new ArrayList<>();

    private final int ddlRarity;

    /** @param actions how often each kind was planned */
    record Report(long seed, Map<String, Integer> actions, List<String> story, Optional<Throwable> failure) {}

    private Run(long seed) {
        world = new World(seed);
        chance = world.chance;
        invariants = new Invariants(world);
        ddlRarity = chance.among(List.of(3, 8, 20));
    }

    static Report of(long seed) {
        Run run = new Run(seed);
        Optional<Throwable> failure = Optional.empty();
        try {
            run.storm();
            run.calm();
        } catch (AssertionError | RuntimeException e) {
            failure = Optional.of(e);
        }
        return new Report(seed, run.actions, run.world.story, failure);
    }

    private void storm() {
        for (int i = 60 + chance.below(200); i > 0; i--) {
            world.now = world.now.plusSeconds(chance.below(30));
            meanwhile();
            world.controller.plan().ifPresent(this::takeInStorm);
            invariants.check();
        }
    }

    private void takeInStorm(SimulatedController.Intent intent) {
        if (chance.oneIn(4)) {
            meanwhile();
        }
        SimulatedController planner = world.controller;
        if (chance.oneIn(intent.plan().action() instanceof Action.LongJob ? 15 : 60)) {
            takeOver(planner, intent);
        } else if (!take(planner, intent)) {
            world.controller = new SimulatedController(world, planner.status());
        } else if (chance.oneIn(40)) {
            world.note("the cache is dropped");
            planner.forget();
        }
    }

    /** The frozen controller has a clone and a Flink of its own, so only what it does to the lake matters. */
    private void takeOver(SimulatedController replaced, SimulatedController.Intent intent) {
        Action action = intent.plan().action();
        world.note("a takeover, just before " + name(action));
        if (!(action instanceof Action.Commit
                || action instanceof Action.Propose
                || action instanceof Action.AwaitReadEnd)) {
            frozen.add(() -> take(replaced, intent));
        }
        world.git.cloneAgain();
        world.controller = new SimulatedController(world, Activity.PENDING);
    }

    /** Returns whether the controller lives on. */
    private boolean take(SimulatedController controller, SimulatedController.Intent intent) {
        Plan plan = intent.plan();
        actions.merge(name(plan.action()), 1, Integer::sum);
        world.note("  " + name(plan.action()) + " at mark "
                + intent.facts().mark().position().offset() + ": " + plan.state() + ", " + plan.reason());
        try {
            controller.act(intent);
            return true;
        } catch (Faults.Crash crash) {
            world.note("  crashed");
            return false;
        }
    }

    private static String name(Action action) {
        return action.getClass().getSimpleName()
                + (action instanceof Action.Publish publish ? " " + publish.mode() : "");
    }

    /** Whatever the controller does not do itself. */
    private void meanwhile() {
        SimulatedController controller = world.controller;
        sometimes(4, this::useSource);
        sometimes(10, world.source::writeElsewhere);
        sometimes(2, () -> controller.capture(1 + chance.below(6)));
        sometimes(2, () -> world.runFlink(1 + chance.below(12)));
        sometimes(2, controller::reload);
        sometimes(2, controller::giveTurn);
        sometimes(20, controller::sync);
        sometimes(8, world.operator::followHelp);
        sometimes(12, world.operator::review);
        sometimes(80, world.operator::approveAhead);
        sometimes(200, world.operator::editSettings);
        sometimes(400, world.operator::reonboard);
        sometimes(150, () -> controller.verify = new Requests.Verify("at " + world.now, false));
        sometimes(150, () -> controller.upkeeps++);
        sometimes(300, () -> {
            world.note("retention empties the topic");
            world.capture.retainedFrom = world.capture.topic.size();
        });
        if (!frozen.isEmpty() && chance.oneIn(12)) {
            world.note("a frozen controller wakes, for one step:");
            frozen.remove(0).run();
        }
    }

    private void useSource() {
        if (chance.oneIn(ddlRarity)) {
            new Migrations(world.source, chance).any().ifPresent(ddl -> {
                world.note("source: " + ddl.text());
                world.source.run(ddl);
            });
        } else if (world.hasCascades && chance.oneIn(6)) {
            world.note("source: a cascade");
            world.source.cascade();
        } else {
            world.source.write();
        }
    }

    private void sometimes(int rarity, Runnable event) {
        if (chance.oneIn(rarity)) {
            event.run();
        }
    }

    private void calm() {
        world.note("calm");
        world.faults.rarity = 0;
        Ending ending = new Ending(world);
        boolean decided = false;
        for (int i = 0; i < MOST_ROUNDS; i++) {
            comeToRest();
            // The controller's last commit may have given capture new settings, which is one more schema event.
            comeToRest();
            if (!world.operator.review()) {
                ending.check();
                if (world.controller.status().state() == State.CURRENT) {
                    return;
                }
                Invariants.require(!decided, "all that has arrived costs one decision", world.controller::status);
                world.operator.followHelp();
                decided = true;
            }
        }
        throw new AssertionError("the reviews never end: " + world.controller.status());
    }

    /** As `accrete sync` does, and again if the table fails, since the last faults may have counted against it. */
    private void comeToRest() {
        SimulatedController controller = world.controller;
        controller.sync();
        for (int i = 0; !controller.hasSynced() || controller.status().state() == State.FAILED; i++) {
            if (i == MOST_STEPS_TO_REST) {
                throw new AssertionError("the table never comes to rest: " + controller.status());
            }
            world.now = world.now.plusSeconds(controller.status().state() == State.FAILED ? 60 : 2);
            controller.reload();
            controller.catchUp();
            world.runFlink(Integer.MAX_VALUE);
            controller.giveTurn();
            controller.plan().ifPresent(intent -> take(controller, intent));
            invariants.check();
        }
    }
}
