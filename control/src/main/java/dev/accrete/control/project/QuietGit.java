package dev.accrete.control.project;

import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;

/**
 * Keeps JGit from timing the file system for seconds at its first use, from noting the result in the user's home, and
 * from asking the network for this machine's name. It also has JGit flush what it commits.
 */
final class QuietGit extends SystemReader.Delegate {
    private QuietGit() {
        super(SystemReader.getInstance());
    }

    static void install() {
        SystemReader.setInstance(new QuietGit());
    }

    @Override
    public String getHostname() {
        return "localhost";
    }

    @Override
    public FileBasedConfig openJGitConfig(Config parent, FS system) {
        return new NoFile(parent, system);
    }

    /** JGit looks here for how fine the file system's clock is. */
    @Override
    public FileBasedConfig openUserConfig(Config parent, FS system) {
        return new NoFile(super.openUserConfig(parent, system), system);
    }

    private static final class NoFile extends FileBasedConfig {
        NoFile(Config base, FS system) {
            super(base, null, system);
            setBoolean("core", null, "fsyncObjectFiles", true);
            setBoolean("core", null, "fsyncRefFiles", true);
        }

        @Override
        public void load() {}

        @Override
        public void save() {}

        @Override
        public boolean isOutdated() {
            return false;
        }

        @Override
        public String getString(String section, String subsection, String name) {
            // Two seconds is as coarse as any file system's clock, and so safe for all.
            return "filesystem".equals(section) ? "2 seconds" : super.getString(section, subsection, name);
        }
    }
}
