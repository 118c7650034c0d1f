package dev.accrete.control.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.accrete.core.AccreteException;
import dev.accrete.lake.Disk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.api.LogCommand;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.diff.HistogramDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.dircache.DirCacheEditor;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.errors.RevisionSyntaxException;
import org.eclipse.jgit.lib.CommitBuilder;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.PersonIdent;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.lib.UserConfig;
import org.eclipse.jgit.merge.MergeStrategy;
import org.eclipse.jgit.merge.ThreeWayMerger;
import org.eclipse.jgit.revwalk.RevCommit;
import org.eclipse.jgit.revwalk.RevWalk;
import org.eclipse.jgit.revwalk.filter.RevFilter;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.treewalk.TreeWalk;
import org.eclipse.jgit.treewalk.filter.PathFilter;
import org.jspecify.annotations.Nullable;

/** The git repository that a project is in. A commit has the given files and nothing else that is edited or staged. */
public final class Repository implements AutoCloseable {
    static {
        QuietGit.install();
    }

    final org.eclipse.jgit.lib.Repository git;

    /** Where the project is in the work tree: empty, or a path that ends with a slash. */
    final String prefix;

    private Repository(org.eclipse.jgit.lib.Repository git, Path root) throws IOException {
        this.git = git;
        String within = git.getWorkTree()
                .toPath()
                .toRealPath()
                .relativize(root.toRealPath())
                .toString();
        prefix = within.isEmpty() ? "" : within + "/";
    }

    /** Opens the project's repository, and creates one if there is none. */
    public static Repository open(Path root) {
        return attempt(() -> {
            FileRepositoryBuilder found = new FileRepositoryBuilder().findGitDir(root.toFile());
            return new Repository(
                    found.getGitDir() != null
                            ? found.build()
                            : Git.init()
                                    .setDirectory(root.toFile())
                                    .setInitialBranch("main")
                                    .call()
                                    .getRepository(),
                    root);
        });
    }

    /** The repository that a folder is in. Paths are then from that folder. */
    public static Repository existing(Path folder) {
        FileRepositoryBuilder found = new FileRepositoryBuilder().findGitDir(folder.toFile());
        if (found.getGitDir() == null) {
            throw AccreteException.usage(
                    folder + " is not in a git repository, which --base needs", "run it in a clone");
        }
        return attempt(() -> new Repository(found.build(), folder));
    }

    /** The wanted files under a folder, by path, at the commit where a revision and the current one parted. */
    public Map<String, String> texts(String revision, String folder, Predicate<String> wanted) {
        return textsAt(attempt(() -> mergeBase(revision)).name(), folder, wanted);
    }

    /** The wanted files under a folder, by path, in one commit. */
    Map<String, String> textsAt(String commit, String folder, Predicate<String> wanted) {
        return attempt(() -> {
            Map<String, String> texts = new TreeMap<>();
            try (TreeWalk files = new TreeWalk(git)) {
                files.addTree(git.parseCommit(git.resolve(commit)).getTree());
                files.setRecursive(true);
                if (!(prefix + folder).isEmpty()) {
                    files.setFilter(PathFilter.create(prefix + folder));
                }
                while (files.next()) {
                    String file = files.getPathString().substring(prefix.length());
                    if (wanted.test(file) && !files.getNameString().startsWith(".")) {
                        texts.put(
                                file,
                                TextFiles.plain(new String(
                                        files.getObjectReader()
                                                .open(files.getObjectId(0))
                                                .getBytes(Integer.MAX_VALUE),
                                        UTF_8)));
                    }
                }
            }
            return texts;
        });
    }

    /**
     * The commit where a revision and HEAD parted, so that what the revision has gained since does not look removed. It is
     * the revision itself in a shallow clone that does not reach that far.
     */
    RevCommit mergeBase(String revision) throws IOException {
        ObjectId base;
        try {
            base = git.resolve(revision + "^{commit}");
        } catch (RevisionSyntaxException e) {
            base = null;
        }
        if (base == null) {
            throw AccreteException.usage(
                    "git has no commit '" + revision + "'",
                    "check the name; in CI, fetch the whole history (fetch-depth: 0)");
        }
        try (RevWalk history = new RevWalk(git)) {
            history.setRevFilter(RevFilter.MERGE_BASE);
            history.markStart(List.of(
                    history.parseCommit(base),
                    history.parseCommit(requireNonNullElse(git.resolve(Constants.HEAD), base))));
            return git.parseCommit(requireNonNullElse(history.next(), base));
        }
    }

    /** The difference between two texts of a file; empty if there is none. */
    static String patch(String file, String before, String after) {
        RawText old = new RawText(before.getBytes(UTF_8));
        RawText now = new RawText(after.getBytes(UTF_8));
        return before.equals(after)
                ? ""
                : attempt(() -> {
                    ByteArrayOutputStream patch = new ByteArrayOutputStream();
                    try (DiffFormatter formatter = new DiffFormatter(patch)) {
                        formatter.setContext(1);
                        formatter.format(new HistogramDiff().diff(RawTextComparator.DEFAULT, old, now), old, now);
                    }
                    return "--- a/" + file + "\n+++ b/" + file + "\n" + patch.toString(UTF_8);
                });
    }

    /** Commits on the current branch. Empty if it has these files already. */
    Optional<String> commit(Map<String, @Nullable String> files, String message) {
        return attempt(() -> {
            DirCache index = git.lockDirCache();
            try (ObjectInserter objects = git.newObjectInserter()) {
                ObjectId head = git.resolve(Constants.HEAD);
                Optional<ObjectId> commit = commitOn(head, files, message);
                if (commit.isPresent()) {
                    RefUpdate update = git.updateRef(Constants.HEAD);
                    update.setExpectedOldObjectId(requireNonNullElse(head, ObjectId.zeroId()));
                    update.setNewObjectId(commit.get());
                    update.setRefLogMessage(
                            "commit: " + message.lines().findFirst().orElse(""), false);
                    RefUpdate.Result result = update.update();
                    if (result != RefUpdate.Result.NEW && result != RefUpdate.Result.FAST_FORWARD) {
                        throw new IOException("the branch could not be moved (" + result + ")");
                    }
                }
                edit(index, objects, files).commit();
                Disk.flush(git.getIndexFile().toPath());
                return commit.map(ObjectId::name);
            } finally {
                index.unlock();
            }
        });
    }

    /** Makes a commit without moving any branch. Empty if the parent has these files already. */
    public Optional<String> draft(String parent, Map<String, @Nullable String> files, String message) {
        return attempt(() -> commitOn(git.resolve(parent), files, message).map(ObjectId::name));
    }

    private Optional<ObjectId> commitOn(@Nullable ObjectId parent, Map<String, @Nullable String> files, String message)
            throws IOException {
        try (ObjectInserter objects = git.newObjectInserter();
                ObjectReader reader = git.newObjectReader()) {
            ObjectId before = parent == null ? null : git.parseCommit(parent).getTree();
            Map<String, @Nullable String> paths = new HashMap<>();
            files.forEach((file, text) -> paths.put(prefix + file, text));
            ObjectId tree = new Trees(reader, objects).with(before, paths);
            if (tree.equals(before)) {
                return Optional.empty();
            }
            String text = message.replace("\0", "").strip() + "\n";
            objects.flush();
            Optional<ObjectId> signed = new Signing(git, committerOptions()).commit(tree, parent, text);
            if (signed.isPresent()) {
                return signed;
            }
            CommitBuilder commit = new CommitBuilder();
            commit.setTreeId(tree);
            commit.setParentIds(Stream.ofNullable(parent).toList());
            commit.setAuthor(person());
            commit.setCommitter(person());
            commit.setMessage(text);
            ObjectId id = objects.insert(commit);
            objects.flush();
            return Optional.of(id);
        }
    }

    private DirCacheEditor edit(DirCache content, ObjectInserter objects, Map<String, @Nullable String> files)
            throws IOException {
        DirCacheEditor editor = content.editor();
        for (Map.Entry<String, @Nullable String> file : files.entrySet()) {
            if (file.getValue() == null) {
                editor.add(new DirCacheEditor.DeletePath(prefix + file.getKey()));
                continue;
            }
            ObjectId blob = objects.insert(Constants.OBJ_BLOB, file.getValue().getBytes(UTF_8));
            editor.add(new DirCacheEditor.PathEdit(prefix + file.getKey()) {
                @Override
                public void apply(DirCacheEntry entry) {
                    entry.setFileMode(FileMode.REGULAR_FILE);
                    entry.setObjectId(blob);
                    entry.smudgeRacilyClean();
                }
            });
        }
        return editor;
    }

    /** The user in git's configuration. JGit's default would look up this machine's name to invent an address. */
    private PersonIdent person() {
        UserConfig user = git.getConfig().get(UserConfig.KEY);
        return new PersonIdent(
                user.getAuthorName(), user.isAuthorEmailImplicit() ? "accrete@localhost" : user.getAuthorEmail());
    }

    /** The git program's options for committing as the same person, who may not be in its configuration. */
    public List<String> committerOptions() {
        return List.of("-c", "user.name=" + person().getName(), "-c", "user.email=" + person().getEmailAddress());
    }

    public boolean isShallow() {
        return attempt(() -> !git.getObjectDatabase().getShallowCommits().isEmpty());
    }

    /** Whether the revision exists, and is the current commit. */
    public boolean isAt(String revision) {
        return attempt(() -> has(revision) && git.resolve(revision).equals(git.resolve(Constants.HEAD)));
    }

    public String user() {
        return person().getName() + " <" + person().getEmailAddress() + ">";
    }

    public String branch() {
        return attempt(git::getBranch);
    }

    /** Empty if HEAD is detached. */
    Optional<String> checkedOutBranch() {
        return attempt(git::getFullBranch).startsWith(Constants.R_HEADS) ? Optional.of(branch()) : Optional.empty();
    }

    /** Whether a git command is changing the work tree or the index. */
    boolean isLocked() {
        return Files.exists(git.getDirectory().toPath().resolve("index.lock"));
    }

    public boolean has(String revision) {
        return attempt(() -> git.resolve(revision) != null);
    }

    /** A file's text in a commit. */
    public Optional<String> read(String revision, String file) {
        return attempt(() -> {
            try (TreeWalk found = TreeWalk.forPath(
                    git, prefix + file, git.parseCommit(git.resolve(revision)).getTree())) {
                return found == null
                        ? Optional.empty()
                        : Optional.of(new String(git.open(found.getObjectId(0)).getBytes(), UTF_8));
            }
        });
    }

    /** The last commit that changed a file. */
    public Optional<String> lastChange(String file) {
        return commitsChanging(file).findFirst();
    }

    /** A file's text in each commit that changed it, newest first. */
    public Stream<String> versions(String file) {
        return commitsChanging(file).flatMap(commit -> read(commit, file).stream());
    }

    /** The ids of the commits that changed a file, newest first. */
    Stream<String> commitsChanging(String file) {
        return !has(Constants.HEAD)
                ? Stream.empty()
                : log(Git.wrap(git).log().addPath(prefix + file)).map(RevCommit::name);
    }

    /** The messages of the commits that a branch has and the current one lacks; none if there is no such branch. */
    public List<String> unmergedMessages(String branch) {
        return !has(branch)
                ? List.of()
                : attempt(() -> log(Git.wrap(git).log().addRange(git.resolve(Constants.HEAD), git.resolve(branch)))
                        .map(RevCommit::getFullMessage)
                        .toList());
    }

    /** Whether the current branch has all that another one changed, as it does after a squash. */
    public boolean hasChangesOf(String branch) {
        return attempt(() -> {
            ThreeWayMerger merger = MergeStrategy.RECURSIVE.newMerger(git, true);
            RevCommit head = git.parseCommit(git.resolve(Constants.HEAD));
            return merger.merge(head, git.resolve(branch))
                    && merger.getResultTreeId().equals(head.getTree());
        });
    }

    private static Stream<RevCommit> log(LogCommand command) {
        return attempt(() -> StreamSupport.stream(command.call().spliterator(), false));
    }

    /** What has changed in a folder since a commit, as a patch. */
    public String diff(String since, String folder, int context) {
        return attempt(() -> {
            ByteArrayOutputStream patch = new ByteArrayOutputStream();
            try (DiffFormatter formatter = new DiffFormatter(patch)) {
                formatter.setRepository(git);
                formatter.setContext(context);
                formatter.setPathFilter(PathFilter.create(prefix + folder));
                formatter.format(git.resolve(since), git.resolve(Constants.HEAD));
            }
            return patch.toString(UTF_8);
        });
    }

    /** Removes the git locks that a killed commit left, which are those taken within a minute of its start. */
    void removeLocksSince(Instant start) throws IOException {
        for (Path lock : List.of(
                git.getDirectory().toPath().resolve("index.lock"),
                git.getCommonDirectory().toPath().resolve(git.getFullBranch() + ".lock"))) {
            if (Files.exists(lock)) {
                Duration later =
                        Duration.between(start, Files.getLastModifiedTime(lock).toInstant());
                if (!later.isNegative() && later.toSeconds() < 60) {
                    Files.delete(lock);
                }
            }
        }
    }

    interface GitWork<T> {
        T run() throws IOException, GitAPIException;
    }

    static <T> T attempt(GitWork<T> work) {
        try {
            return work.run();
        } catch (IOException | GitAPIException e) {
            throw AccreteException.broken(
                    "git: " + e.getMessage(), "mend the repository; the next command finishes what was begun");
        }
    }

    @Override
    public void close() {
        git.close();
    }
}
