package dev.accrete.control.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.dircache.DirCacheBuilder;
import org.eclipse.jgit.dircache.DirCacheEntry;
import org.eclipse.jgit.internal.storage.dfs.DfsRepositoryDescription;
import org.eclipse.jgit.internal.storage.dfs.InMemoryRepository;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.lib.ObjectReader;

class TreesTest {
    /** Names that sort on either side of a slash, and otherwise as bytes than as characters. */
    @Provide
    Arbitrary<List<String>> paths() {
        return Arbitraries.of("a/x", "a/y/z", "a.b", "a-b/x", "a0", "é/x", "\uD83D\uDE00", "\uFFFD/x", "b/c/d/e")
                .list()
                .ofMaxSize(12);
    }

    @Property(seed = "1", tries = 100)
    void editsGiveTheTreeOfTheirResult(@ForAll("paths") List<String> toggled) throws IOException {
        try (InMemoryRepository git = new InMemoryRepository(new DfsRepositoryDescription());
                ObjectInserter objects = git.newObjectInserter();
                ObjectReader reader = objects.newReader()) {
            Set<String> present = new HashSet<>();
            ObjectId tree = null;
            for (String path : toggled) {
                boolean added = !present.remove(path) && present.add(path);
                tree = new Trees(reader, objects).with(tree, Collections.singletonMap(path, added ? path : null));
                assertThat((Object) tree).isEqualTo(whole(present, objects));
            }
        }
    }

    private static ObjectId whole(Set<String> paths, ObjectInserter objects) throws IOException {
        DirCache index = DirCache.newInCore();
        DirCacheBuilder builder = index.builder();
        for (String path : paths) {
            DirCacheEntry entry = new DirCacheEntry(path);
            entry.setFileMode(FileMode.REGULAR_FILE);
            entry.setObjectId(objects.insert(Constants.OBJ_BLOB, path.getBytes(UTF_8)));
            builder.add(entry);
        }
        builder.finish();
        return index.writeTree(objects);
    }
}
