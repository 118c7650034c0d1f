package dev.accrete.lake;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** Removes delete files whose data files are gone. Iceberg's own action keeps those newer than a partition's oldest data. */
public final class DanglingDeletes {
    private DanglingDeletes() {}

    public static void remove(Table table) {
        Snapshot snapshot = table.currentSnapshot();
        Set<String> used = new HashSet<>();
        List<DeleteFile> dangling = new ArrayList<>();
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
            tasks.forEach(task -> task.deletes().forEach(file -> used.add(identity(file))));
            for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
                try (CloseableIterable<DeleteFile> files =
                        ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
                    for (DeleteFile file : files) {
                        if (!used.contains(identity(file))) {
                            dangling.add(file);
                        }
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!dangling.isEmpty()) {
            RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(snapshot.snapshotId());
            dangling.forEach(rewrite::deleteFile);
            rewrite.commit();
        }
    }

    /** Several deletion vectors can share a file. */
    private static String identity(DeleteFile file) {
        return file.location() + " " + file.contentOffset();
    }
}
