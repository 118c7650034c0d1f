package dev.accrete.control.project;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ObjectReader;
import org.eclipse.jgit.lib.TreeFormatter;
import org.eclipse.jgit.treewalk.CanonicalTreeParser;
import org.jspecify.annotations.Nullable;

/** Rewrites only the git trees on the edited paths. JGit's editor rewrites every tree, which is slow with many tables. */
record Trees(ObjectReader reader, ObjectInserter objects) {
    private record Item(FileMode mode, ObjectId id) {}

    /** The tree with these texts by their paths, and without the files that have none. */
    ObjectId with(@Nullable ObjectId tree, Map<String, @Nullable String> files) throws IOException {
        Map<String, Item> items = items(tree);
        Map<String, Map<String, @Nullable String>> folders = new HashMap<>();
        for (Map.Entry<String, @Nullable String> file : files.entrySet()) {
            String path = file.getKey();
            int rest = path.indexOf('/') + 1;
            if (rest > 0) {
                folders.computeIfAbsent(key(path.substring(0, rest)), name -> new HashMap<>())
                        .put(path.substring(rest), file.getValue());
            } else if (file.getValue() == null) {
                items.remove(key(path));
            } else {
                items.remove(key(path) + "/");
                items.put(
                        key(path),
                        new Item(
                                FileMode.REGULAR_FILE,
                                objects.insert(
                                        Constants.OBJ_BLOB, file.getValue().getBytes(UTF_8))));
            }
        }
        for (Map.Entry<String, Map<String, @Nullable String>> folder : folders.entrySet()) {
            Item old = items.remove(folder.getKey());
            ObjectId edited = with(old == null ? null : old.id, folder.getValue());
            if (!edited.equals(Constants.EMPTY_TREE_ID)) {
                items.remove(folder.getKey().replace("/", ""));
                items.put(folder.getKey(), new Item(FileMode.TREE, edited));
            }
        }
        TreeFormatter written = new TreeFormatter();
        items.forEach((key, item) -> written.append(key.replace("/", "").getBytes(ISO_8859_1), item.mode, item.id));
        return objects.insert(written);
    }

    /** A tree's entries in git's order, which is by the bytes of their names with a slash after a folder's name. */
    private Map<String, Item> items(@Nullable ObjectId tree) throws IOException {
        Map<String, Item> items = new TreeMap<>();
        CanonicalTreeParser entry =
                tree == null ? new CanonicalTreeParser() : new CanonicalTreeParser(null, reader, tree);
        for (; !entry.eof(); entry.next(1)) {
            String name = new String(entry.getEntryPathBuffer(), 0, entry.getEntryPathLength(), ISO_8859_1);
            items.put(
                    FileMode.TREE.equals(entry.getEntryRawMode()) ? name + "/" : name,
                    new Item(entry.getEntryFileMode(), entry.getEntryObjectId()));
        }
        return items;
    }

    /** Turns each UTF-8 byte of a name into one character, so that strings sort as git sorts names. */
    private static String key(String name) {
        return new String(name.getBytes(UTF_8), ISO_8859_1);
    }
}
