package dev.accrete.merge;

import java.util.List;

/** How far a request's Spark jobs have got at one moment. */
record JobProgress(List<Stage> own, List<Stage> others) {
    /**
     * A stage that Spark is running.
     *
     * @param work a number that grows whenever its tasks read, write or spill something
     */
    record Stage(int id, boolean isOwn, int tasks, int runningTasks, int finishedTasks, long work) {}

    static JobProgress of(List<Stage> stages) {
        return new JobProgress(
                stages.stream().filter(Stage::isOwn).toList(),
                stages.stream().filter(stage -> !stage.isOwn()).toList());
    }

    /** A request that waits for a free core is not stuck, as long as the jobs that have the cores get further. */
    boolean isAdvanceOn(JobProgress before) {
        return !own.equals(before.own) || (isQueued() && !others.equals(before.others));
    }

    String text() {
        if (own.isEmpty()) {
            return "between jobs";
        }
        return own.stream().mapToInt(Stage::finishedTasks).sum() + " of "
                + own.stream().mapToInt(Stage::tasks).sum() + " tasks";
    }

    private boolean isQueued() {
        return !own.isEmpty() && own.stream().allMatch(stage -> stage.runningTasks() == 0);
    }
}
